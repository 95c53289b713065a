package gradus.grading.matmul;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;

import gradus.grading.assignment.Workbench;
import gradus.grading.compile.ApiPolicy;
import gradus.grading.compile.Javac;
import gradus.grading.sandbox.Launch;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.Uncheck;

/**
 * A baseline that runs the course's own Kernel on a band of rows for each thread. A submission with the same kernel
 * keeps its ratio to this from chip to chip, while its ratio to a tuned rung halves from AVX2 to AVX-512.
 */
final class GivenKernel {
    static final String NAME = "given-kernel";

    private GivenKernel() {}

    static Launch build(Workbench bench) {
        Map<String, String> sources = Stream.of(
                        "matmul-threads/solution/Matmul",
                        "matmul-threads/solution/SharedMinima",
                        "shared/Kernel",
                        "shared/Block",
                        "shared/TwoSmallest")
                .map(name -> "/gradus/grading/course/" + name + ".java")
                .collect(toMap(path -> path, path -> Uncheck.get(() -> IOUtils.resourceToString(path, UTF_8))));
        var allowed = new Javac.Allowed(new ApiPolicy(List.of("threads", "vector"), List.of()), List.of(), List.of());
        Javac.Classes classes = bench.javac().compile(sources, "Matmul", "multiply", allowed, bench.folder());
        return Launch.of(JavaChild.class, classes.folder().toString(), classes.entry());
    }
}
