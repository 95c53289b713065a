package gradus.cli;

import static gradus.cli.Run.gradus;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import gradus.gpu.KernelCompiler;
import gradus.gpu.NvidiaDriver;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SimulateTest {

    /** CI has installed one, so there its absence fails. */
    @BeforeEach
    void needsACompiler() {
        assumeTrue(
                KernelCompiler.findForSimulator().isPresent() || "true".equals(System.getenv("CI")),
                "no CUDA compiler");
    }

    @ParameterizedTest
    @ValueSource(strings = {"matmul --variant cuda-shared --size 40", "lab gpu-memory"})
    void aResultHasCountsAndNoSpeed(String command) {
        assertSimulated(command);
    }

    @Tag("slow")
    @ParameterizedTest
    @ValueSource(
            strings = {
                "matmul --variant multi-gpu --size 64 --devices 0,1,2",
                "matmul --variant mpi-gpu --size 64 --ranks 2",
                "ep --ranks 2 --tokens 4 --hidden 64",
                "ep --variant multi-gpu --ranks 4 --tokens 4 --hidden 64",
                "verify matmul --variants cuda-warptile"
            })
    void soHasEveryOtherKind(String command) {
        assertSimulated(command);
    }

    private static void assertSimulated(String command) {
        JsonNode json = run(command + " --simulate --json").json();
        assertThat(json.get("simulated").asBoolean()).isTrue();
        assertThat(json.at("/counts/warpInstructions").asLong()).isPositive();
        assertThat(json.at("/counts/globalSectors").asLong()).isPositive();
        assertThat(json.at("/counts/sharedPasses").isNumber()).isTrue();
        assertThat(json.toString()).doesNotContainPattern("(?i)\"\\w*(seconds|flops)\":");
        if (!command.startsWith("verify")) {
            assertThat(run(command + " --simulate").out())
                    .contains("simulated")
                    .doesNotContainPattern("FLOP/s|GB/s|\\d [mun]s\\b");
        }
    }

    @Test
    void countsAreGivenForEachLineWithItsText() {
        assertThat(run("matmul --simulate --variant cuda-naive --size 32").out())
                .containsPattern("naive.cu:\\d+ +[\\d,]+ +0% +33,792 +16.5")
                .contains("p.a[row * p.k + i]");
    }

    @Test
    void oneCommandShowsWhatEachRungRemoved() {
        JsonNode rungs = run("simulate --size 64 --variants cuda-naive,cuda-coalesced,cuda-shared --json")
                .json()
                .get("results");

        assertThat(rungs.valueStream()
                        .map(rung -> rung.at("/counts/globalSectors").asLong()))
                .hasSize(3)
                .doesNotHaveDuplicates()
                .satisfies(sectors -> assertThat(sectors.getFirst()).isGreaterThan(50 * sectors.getLast()));
    }

    @Test
    void theLabCountsCoalescingAndBankConflicts() {
        JsonNode counted = run("lab gpu-memory --simulate --json").json().get("measured");

        assertThat(counted.get("sectorsPerRequest").valueStream().map(JsonNode::asDouble))
                .containsExactly(4.0, 8.0, 16.0, 32.0, 32.0, 32.0);
        assertThat(counted.get("passesPerRequest").valueStream().map(JsonNode::asDouble))
                .containsExactly(1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 1.0);
    }

    @Test
    @Tag("slow")
    void aSimulatedLayerWritesWhatTheCpuDoes(@TempDir Path folder) {
        String layer = "ep --ranks 2 --tokens 4 --hidden 64 --out ";
        assertThat(run(layer + folder.resolve("gpu") + " --simulate").status()).isZero();
        assertThat(run(layer + folder.resolve("cpu") + " --variant sequential --repeat 1")
                        .status())
                .isZero();

        assertThat(folder.resolve("gpu/rank1/combined.npy"))
                .hasSameBinaryContentAs(folder.resolve("cpu/rank1/combined.npy"));
    }

    @Test
    void aSimulatedNetworkHasNoRate() {
        Run layer = run("ep --simulate --ranks 1 --experts 1 --tokens 1 --hidden 8 --expert ffn --inner 8");

        assertThat(layer.out()).contains("verified").doesNotContain("TFLOP/s");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            matmul --simulate --size 4096                         | 2 | Try --size 512.
            matmul --simulate --size 1x1x30000000                 | 2 | Try --size 1x1x65536.
            simulate --size 1024                                  | 2 | Try --size 512.
            ep --simulate --ranks 8 --tokens 4096 --hidden 7168   | 2 | Try --tokens 32.
            matmul --simulate --variant auto                      | 2 | auto is not one
            ep --simulate --variant threads                       | 2 | threads is not one
            verify --simulate --variants naive                    | 2 | naive is not one
            lab cache-cliff --simulate                            | 2 | try gpu-memory
            matmul --simulate --variant mpi-gpu --transport mpj   | 2 | --transport threads
            matmul --simulate --variant cublas                    | 3 | needs a real GPU
            matmul --simulate --devices 4                         | 3 | there is no simulated GPU 4
            bench matmul --simulate                               | 2 | --simulate
            """)
    void whatCannotBeSimulatedIsRefusedWithTheCure(String command, int status, String cure) {
        Run run = run(command);
        assertThat(run.status()).isEqualTo(status);
        assertThat(run.err()).contains(cure);
    }

    @Test
    void withoutAGpuTheSimulatorIsOfferedAndNeverChosen() {
        assumeTrue(NvidiaDriver.obstacle().isPresent(), "this machine has a GPU");
        Run run = run("matmul --variant cuda --size 8");

        assertThat(run.status()).isEqualTo(3);
        assertThat(run.err()).contains("add --simulate");
    }

    private static Run run(String command) {
        return gradus((Object[]) command.split(" "));
    }
}
