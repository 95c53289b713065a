package gradus.cli;

import static gradus.cli.Run.gradus;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CheckCommandTest {
    @TempDir
    Path project;

    @Test
    void failsThenPassesAndRemembers() throws IOException {
        Files.writeString(project.resolve("assignment.toml"), """
                format = 1
                name = "tiny"
                workload = "matmul"
                interface = "java-matmul"
                entry = "Matmul"
                rubric = [{name = "One cell", points = 7.5, check = "cases", shapes = ["1"]}]
                """);
        Path source = Files.createDirectories(project.resolve("src/main/java")).resolve("Matmul.java");
        String code = "class Matmul { static int[] multiply(int m, int n, int k, float[] a, float[] b, float[] c) {"
                + " c[0] = a[0] * b[0]; return new int[] {0, -1}; } }";

        Files.writeString(source, code.replace("* b[0]", "* 9"));
        Run wrong = gradus("check", project);
        assertThat(wrong.status()).isEqualTo(1);
        assertThat(wrong.out()).contains("0 / 7.5  FAILED", "gradus check " + project + " --replay integers:1x1x1:1:");

        Files.writeString(source, code);
        Run right = gradus("check", source.getParent());
        assertThat(right.status()).isZero();
        assertThat(right.out()).contains("Score: 7.5 of 7.5 (last time 0)");

        Path history = Files.writeString(project.resolve(".gradus/history.json"), "{\"format\": 2}");
        assertThat(gradus("check", project, "--json").json().get("score").asDouble())
                .isEqualTo(7.5);
        assertThat(history).hasContent("{\"format\": 2}");
    }

    @Test
    void refusesAFolderWithoutAnAssignment() {
        Run run = gradus("check", project);

        assertThat(run.status()).isEqualTo(2);
        assertThat(run.err()).contains("There is no assignment.toml");
    }
}
