package gradus.ranks.launch;

import static org.assertj.core.api.Assertions.assertThat;

import gradus.core.Settings;
import gradus.core.matmul.Matmul;
import gradus.core.matmul.MatmulJob;
import gradus.core.matmul.Shape;
import gradus.harness.matmul.Conformance;
import gradus.ranks.comm.MpiInstallation;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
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
    void bothRungsConform(Rig rig, String transport, int ranks) throws Exception {
        String description = rig.launcher().description();
        List<String> command = new ArrayList<>(rig == Rig.MPJ_TCP ? Namespaces.enterLoopbackOnly() : List.of());
        command.addAll(RankLauncher.jvm(MatmulTransportsTest.class, transport, ranks));
        ProcessBuilder builder = new ProcessBuilder(command);
        if (transport.equals("native")) {
            builder.environment()
                    .put(MpiInstallation.VARIABLE, rig.mpi().launcher().toString());
        }

        Run run = Run.of(builder, scratch);

        assertThat(run.out()).as(run.err()).contains(ranks + " ranks", "over " + description);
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
