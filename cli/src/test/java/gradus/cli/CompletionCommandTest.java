package gradus.cli;

import static gradus.cli.Run.gradus;
import static org.assertj.core.api.Assertions.assertThat;

import gradus.grading.course.ShippedAssignment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class CompletionCommandTest {

    /** Types each line and a tab into an interactive bash, where {@code gradus} only prints its arguments. */
    @Test
    @EnabledOnOs(value = OS.LINUX, disabledReason = "needs bash and setsid")
    void bashCompletesWhatIsTyped(@TempDir Path folder) throws IOException, InterruptedException {
        Map<String, String> lines = new LinkedHashMap<>();
        Gradus.parser(new Gradus()).getSubcommands().keySet().forEach(name -> lines.put("gradus " + name, name));
        lines.put("gradus doc", "doctor");
        lines.put("gradus bench e", "bench|ep");
        lines.put("./gradus lab sig", "lab|signal-order");
        lines.put("gradus --json lab --seed 3 hot", "--json|lab|--seed|3|hot-expert");
        lines.put("gradus bench ep --rou", "bench|ep|--routing");
        lines.put("gradus matmul --variant reo", "matmul|--variant|reordered");
        lines.put("gradus matmul --variant=reo", "matmul|--variant=reordered");
        lines.put("gradus ep --variant pro", "ep|--variant|processes");
        lines.put("gradus ep --variant reo", "ep|--variant|reo");
        lines.put("gradus verify --variants processes,simd-p", "verify|--variants|processes,simd-packed");
        lines.put("gradus verify mat", "verify|matmul");
        lines.put("gradus ep --mode low", "ep|--mode|low-latency");
        lines.put("gradus matmul --transport mpj-", "matmul|--transport|mpj-tcp");
        lines.put("gradus matmul --decimal co", "matmul|--decimal|comma");
        String shipped =
                ShippedAssignment.all().stream().findFirst().orElseThrow().id();
        lines.put("gradus assignment new " + shipped.substring(0, shipped.length() - 1), "assignment|new|" + shipped);
        lines.put("gradus assignment new " + shipped + " my", "assignment|new|" + shipped + "|my a.npy");
        lines.put("gradus matmul my", "matmul|my a.npy");
        lines.put("gradus matmul --out my", "matmul|--out|my a.npy");

        Files.createFile(folder.resolve("my a.npy"));
        Files.writeString(folder.resolve("script"), gradus("completion").out());
        Path stub = Files.writeString(folder.resolve("gradus"), "#!/bin/sh\nIFS='|'; echo \"$*\"\n");
        Files.setPosixFilePermissions(stub, PosixFilePermissions.fromString("rwx------"));
        String keys = lines.keySet().stream().collect(Collectors.joining("\t\n", "source ./script\n", "\t\n"));

        // A session of its own keeps an interactive shell away from the terminal of whoever runs the tests.
        ProcessBuilder bash = new ProcessBuilder("setsid", "--wait", "bash", "--norc", "-i")
                .directory(folder.toFile())
                .redirectInput(Files.writeString(folder.resolve("keys"), keys).toFile());
        bash.environment().clear();
        bash.environment().putAll(Map.of("PATH", folder + ":/usr/bin:/bin", "HOME", folder.toString(), "TERM", "dumb"));
        Run run = Run.process(bash);

        assertThat(run.out().lines()).as(run.err()).containsExactlyElementsOf(lines.values());
    }

    @Test
    void oneScriptServesBothShellsAndNoOther() {
        assertThat(gradus("completion", "zsh", "--json").json().get("script").asText())
                .contains("bashcompinit")
                .isEqualToIgnoringWhitespace(gradus("completion", "bash").out());
        assertThat(gradus("completion", "fish").status()).isEqualTo(2);
    }
}
