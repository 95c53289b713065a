package gradus.cli;

import static gradus.cli.Run.gradus;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import gradus.core.files.MatrixFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MatmulCommandTest {
    @TempDir
    Path folder;

    @Test
    void multipliesFilesAndWritesTheProduct() throws IOException {
        Path c = folder.resolve("C.npy");
        Run run = gradus(
                "matmul", file("A.csv", "1,2.0\n3,4\n"), file("B.txt", "5 -6 1\n7 8 -1\n"), "--out", c, "--json");

        JsonNode json = run.json();
        assertThat(run.status()).isZero();
        assertThat(MatrixFiles.read(c).values()).containsExactly(19, 10, -1, 43, 14, -1);
        assertThat(json.get("minima"))
                .hasToString("[{\"value\":-1.0,\"row\":0,\"col\":2},{\"value\":-1.0,\"row\":1,\"col\":2}]");
        assertThat(json.get("m") + " " + json.get("n") + " " + json.get("k")).isEqualTo("2 3 2");
        assertThat(json.get("verified").asBoolean()).isTrue();
        assertThat(json.get("seconds").asDouble()).isPositive();
        assertThat(json.get("variant").asText()).isNotIn("auto", "strassen", "openblas");
    }

    @Test
    void nonFiniteMinimaAreStringsAndNaNGetsANote() throws IOException {
        JsonNode json = gradus("matmul", file("A.csv", "1\n"), file("B.csv", "NaN,-inf\n"), "--json")
                .json();
        assertThat(json.get("minima").findValuesAsText("value")).containsExactly("-Infinity", "NaN");
        assertThat(json.get("notes").toString()).contains("A minimum is NaN");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            2e38,2e38,-2e38,-1e38 | 1.0  | false | unchecked    | 1 of 1 cells overflowed and were not checked
            1e-50                 | 1e30 | true  | input-loss   | below 1.2e-38 underflowed
            16777217,-16777216    | 1.0  | true  | input-loss   | beyond 16,777,216 changed
            1.0000000001,-1       | 1.0  | true  | input-loss   | only 7 digits
            1e8,7,-1e8            | 1.0  | true  | cancellation | because of cancellation
            """)
    void aResultThatIsInDoubtSaysWhyInTextAndJson(String row, String inB, boolean verified, String kind, String cause)
            throws IOException {
        Path a = file("A.csv", row + "\n"), b = file("B.csv", (inB + "\n").repeat(row.split(",", -1).length));
        Run text = gradus("matmul", a, b, "--variant", "naive");
        JsonNode json = gradus("matmul", a, b, "--variant", "naive", "--json").json();

        assertThat(text.status()).as(text.err()).isZero();
        assertThat(text.out().replaceAll("\\s+", " "))
                .contains("caution", cause)
                .doesNotContain("verified");
        assertThat(json.get("verified").asBoolean()).isEqualTo(verified);
        assertThat(json.get("doubts")).map(JsonNode::asText).containsExactly(kind);
        assertThat(json.get("notes").toString()).contains(cause);
    }

    @Test
    void anOrdinaryResultIsVerifiedInOneLine() throws IOException {
        Path a = file("A.csv", "0.1,0.2\n0.3,0.4\n");

        assertThat(gradus("matmul", a, a).out())
                .contains("verified  relative error")
                .doesNotContain("caution", "note");
        assertThat(gradus("matmul", "--size", 40, "--json").json().get("doubts"))
                .isEmpty();
    }

    @Test
    void oneCellHasOneMinimum() {
        assertThat(gradus("matmul", "--size", 1, "--json").json().get("minima")).hasSize(1);
        assertThat(gradus("matmul", "--size", 1).out()).contains("no second minimum");
    }

    @Test
    void theSeedDecidesTheInputs() {
        assertThat(minima(7)).isEqualTo(minima(7)).isNotEqualTo(minima(8));
    }

    @Test
    void aReadOptionCanApplyToOneFile() throws IOException {
        Run run = gradus("matmul", file("A.csv", "0,1\n2.5,1\n"), file("B.csv", "2.0\n4\n"), "--header", "yes,no");
        assertThat(run.out()).contains("9.0 at (0, 0)");
    }

    @Test
    void mismatchedFilesAreBothNamed() throws IOException {
        Run run = gradus("matmul", file("A.csv", "1.5,2,3\n"), file("B.csv", "1.5,2\n"));
        assertThat(run.status()).isEqualTo(2);
        assertThat(run.err()).contains("A.csv is 1x3", "B.csv is 1x2");
    }

    @Test
    void aWrongResultGetsNoTimeAndOverwritesNothing() throws IOException {
        Path c = file("C.csv", "precious");
        Run run = gradus("matmul", "--size", 9, "--variant", Faulty.NAME, "--out", c, "--json");
        assertThat(run.status()).isEqualTo(1);
        assertThat(run.err()).contains("wrong result: C(0, 0) is 0.0");
        assertThat(run.json().get("verified").asBoolean()).isFalse();
        assertThat(run.json().get("seconds").isNull()).isTrue();
        assertThat(c).hasContent("precious");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            matmul --size 46341x46341x1           | 2 | at most 2,147,483,639 cells
            matmul --size 4x4                     | 2 | Write N or MxNxK
            matmul --size 4 --variant simb        | 2 | Choose from naive,
            matmul --size 4 --threads 0           | 2 | thread count must be from 1
            matmul --size 4 --threads many        | 2 | 'many' is not an int
            matmul --size 4 --timeout 0           | 2 | more than zero
            matmul --size 4 --out C.xlsx          | 2 | .npy or .csv
            matmul --size 4 --out missing/C.npy   | 2 | no folder
            matmul A.npy                          | 2 | Give two files
            matmul A.npy B.npy --size 4           | 2 | not both
            matmul missing.npy missing.npy        | 2 | missing.npy
            matmul --sise 4                       | 2 | Did you mean '--size'?
            matmul --size 4 --variant cuda --devices 99 | 3 | cuda cannot run here
            bench                                 | 2 | gradus bench --help
            bench matmul --budget 0               | 2 | budget must be above 0
            bench matmul --inputs dense           | 2 | Choose from uniform, relu
            bench matmul --forks 0                | 2 | at least 1
            bench matmul --threads 2,0            | 2 | thread count must be from 1
            bench matmul --out pom.xml            | 2 | is a file
            verify nothing                        | 2 | nothing
            """)
    void refusesWithASentenceAndAStatus(String command, int status, String cause) {
        Run run = gradus((Object[]) (command + " --json").split(" ", -1));
        assertThat(run.status()).isEqualTo(status);
        assertThat(run.err())
                .startsWith("gradus: ")
                .contains(cause)
                .hasLineCount(1)
                .doesNotContain("Exception");
        assertThat(run.json().get("error").asText()).contains(cause);
    }

    @Test
    void verboseAddsTheStackTrace() {
        assertThat(gradus("matmul", "A.npy", "--verbose").err()).contains("\tat gradus.cli.");
    }

    private static JsonNode minima(int seed) {
        return gradus("matmul", "--size", "20x30x40", "--seed", seed, "--json")
                .json()
                .get("minima");
    }

    private Path file(String name, String text) throws IOException {
        return Files.writeString(folder.resolve(name), text);
    }
}
