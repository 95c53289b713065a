package gradus.harness.matmul.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import gradus.core.Settings;
import gradus.core.matmul.Shape;
import gradus.harness.bench.Point;
import gradus.harness.matmul.Conformance;
import gradus.platform.ChildProcess;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OpenBlasYardstickTest {

    @Test
    void conforms() {
        OpenBlasYardstick openBlas = new OpenBlasYardstick();
        Optional<String> obstacle = openBlas.obstacle(Settings.defaults());
        assumeTrue(obstacle.isEmpty() || System.getenv("CI") != null, () -> obstacle.orElseThrow());
        Conformance.assertPasses(openBlas, Settings.defaults());
    }

    @Test
    void aSerialBuildIsTimedAsOneThreadAndNamesItsCure(@TempDir Path folder) throws Exception {
        OpenBlasYardstick serial = stub(folder, 0, "Haswell", true);

        assertThat(Point.of(serial, new SeededProduct(Shape.square(8)), 16).threads())
                .isEqualTo(1);
        assertThat(serial.warning().orElseThrow()).contains("serial build", "openblas-threads");
    }

    @Test
    void aThreadedBuildHasTheThreadsThatItWasBuiltFor(@TempDir Path folder) throws Exception {
        assertThat(Point.of(stub(folder, 1, "Haswell", true), new SeededProduct(Shape.square(8)), 100)
                        .threads())
                .isEqualTo(64);
    }

    @Test
    void aKernelFarOlderThanTheCpuGetsAWarning(@TempDir Path folder) throws Exception {
        assumeTrue(
                Scan.vectorBits() > 128 && System.getenv("OPENBLAS_CORETYPE") == null, "this CPU has no wide vectors");

        assertThat(stub(folder, 1, "Prescott", true).warning().orElseThrow())
                .contains("slow Prescott kernel", "OPENBLAS_CORETYPE=");
    }

    @Test
    void aBuildWithoutCblasIsAnObstacleAndNoCrash(@TempDir Path folder) throws Exception {
        assertThat(stub(folder, 1, "Haswell", false)
                        .obstacle(Settings.defaults())
                        .orElseThrow())
                .contains("without CBLAS");
    }

    /** A library that answers OpenBLAS's questions about itself, and multiplies nothing. */
    private static OpenBlasYardstick stub(Path folder, int parallel, String kernel, boolean cblas) throws Exception {
        Path source = Files.writeString(
                folder.resolve("stub.c"), """
                int openblas_get_parallel(void) { return %d; }
                const char *openblas_get_corename(void) { return "%s"; }
                const char *openblas_get_config(void) { return "OpenBLAS 0.3.21 MAX_THREADS=64"; }
                void openblas_set_num_threads(int threads) {}
                void %s(void) {}
                """.formatted(parallel, kernel, cblas ? "cblas_sgemm" : "sgemm_"));
        String library = folder.resolve("libstub.so").toString();
        assumeTrue(
                ChildProcess.succeeds(List.of("cc", "-shared", "-fPIC", "-o", library, source.toString())),
                "there is no C compiler");
        return new OpenBlasYardstick(() -> OpenBlas.find(List.of(library)));
    }
}
