package gradus.gpu;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Compiles every {@code .cu} resource, which needs no GPU. A file that does not suit every GPU says so in a line such
 * as {@code // Compute capability 8.0 and up.} or {@code // Compute capability 9.0 only.}
 */
@Tag("slow")
@Execution(ExecutionMode.CONCURRENT)
class KernelsCompileTest {
    private static final Path KERNELS = Path.of("src/main/resources/gradus/cuda");
    private static final Pattern LIMIT = Pattern.compile("// Compute capability (\\d+)\\.(\\d) (and up|only)");

    /** Turing, Ampere, Hopper and Blackwell. */
    private static final List<Integer> CAPABILITIES = List.of(75, 80, 90, 120);

    static List<Arguments> kernels() throws IOException {
        return kernelsFor(CAPABILITIES);
    }

    /** Ada and Hopper were new in NVRTC 12.0. */
    static List<Arguments> kernelsForAdaAndHopper() throws IOException {
        return kernelsFor(List.of(89, 90));
    }

    private static List<Arguments> kernelsFor(List<Integer> capabilities) throws IOException {
        try (Stream<Path> files = Files.walk(KERNELS)) {
            return files.map(file -> KERNELS.relativize(file).toString().replace('\\', '/'))
                    .filter(name -> name.endsWith(".cu"))
                    .sorted()
                    .flatMap(name -> capabilities.stream()
                            .filter(capability -> suits(name, capability))
                            .map(capability -> arguments(name, capability)))
                    .toList();
        }
    }

    private static boolean suits(String name, int capability) {
        Matcher limit = LIMIT.matcher(KernelSource.load(name).text());
        if (!limit.find()) {
            return true;
        }
        int stated = Integer.parseInt(limit.group(1) + limit.group(2));
        return limit.group(3).equals("only") ? capability == stated : capability >= stated;
    }

    @ParameterizedTest(name = "{0} for sm_{1}")
    @MethodSource("kernels")
    void compilesToMachineCode(String name, int capability) {
        Nvrtc nvrtc = InstalledNvrtc.get();
        assumeTrue(nvrtc.architectures().contains(capability), "NVRTC " + nvrtc.version() + " is older than this GPU");

        assertCompiles(nvrtc, name, capability);
    }

    @ParameterizedTest(name = "{0} for sm_{1}")
    @MethodSource("kernelsForAdaAndHopper")
    void compilesWithTheOldestNvrtc(String name, int capability) {
        Optional<Nvrtc> oldest = Nvrtc.load(12).filter(nvrtc -> nvrtc.version().equals(new Version(12, 0)));
        assumeTrue(oldest.isPresent(), "NVRTC 12.0 was not found. .ci/kernels installs it");

        assertCompiles(oldest.orElseThrow(), name, capability);
    }

    private static void assertCompiles(Nvrtc nvrtc, String name, int capability) {
        byte[] code = nvrtc.compile(KernelSource.load(name), nvrtc.target(capability));

        assertThat(new String(code, ISO_8859_1)).startsWith("\177ELF").contains(".text.");
    }
}
