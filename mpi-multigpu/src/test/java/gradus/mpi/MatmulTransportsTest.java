package gradus.mpi;

import static org.assertj.core.api.Assertions.assertThat;

import gradus.core.Settings;
import gradus.core.matmul.Matmul;
import gradus.core.matmul.MatmulJob;
import gradus.core.matmul.Shape;
import gradus.harness.matmul.Conformance;
import gradus.mpi.TransportRig.Run;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The CPU rungs over the transports that start processes, from a JVM whose ranks start quickly. */
class MatmulTransportsTest {
    /** Such a JVM emulates the Vector API. */
    private static final double MAX_FLOPS = 3e5;

    @TempDir
    Path scratch;

    @ParameterizedTest
    @CsvSource({"MPJ, mpj, 4", "MPJ_TCP, mpj-tcp, 2", "OPEN_MPI, native, 4", "MPICH, native, 2"})
    @Tag("slow")
    void bothRungsConform(TransportRig rig, String transport, int ranks) throws Exception {
        Run run = rig.run(scratch, List.of(), MatmulTransportsTest.class, transport, ranks);
        assertThat(run.out()).as(run.err()).contains(ranks + " ranks", "over " + rig.description);
        assertThat(run.status()).isZero();
    }

    public static void main(String[] args) {
        Settings settings = Settings.defaults().withTransport(args[0]).withRanks(Integer.parseInt(args[1]));
        Conformance.assertPasses(Matmul.variant("mpi-rows"), settings, MAX_FLOPS);
        Conformance.assertPasses(Matmul.variant("mpi"), settings, MAX_FLOPS);
        try (MatmulJob job = Matmul.prepare("mpi", Shape.square(8), settings)) {
            System.out.println(job.detail().orElseThrow());
        }
    }
}
