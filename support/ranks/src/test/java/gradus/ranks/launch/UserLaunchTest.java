package gradus.ranks.launch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import gradus.platform.ChildJvm;
import gradus.ranks.internal.MpiInstallation;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Programs that the user starts, with or without a launcher. */
@Tag("slow")
class UserLaunchTest {
    private static final int NO_NETWORK = 77;

    @TempDir
    Path scratch;

    @ParameterizedTest
    @CsvSource({"OPEN_MPI, 7", "MPICH, 0"})
    void rankZeroAlonePrintsAndGivesTheStatus(Rig rig, int status) throws Exception {
        Run run = run(Caller.class, mpirun(rig, "-n", "3"), "native", 2, status);
        assertThat(run.out()).as(run.err()).isEqualTo("[[0:0/2, 1:1/2]]\n");
        assertThat(run.status()).isEqualTo(status);
    }

    @ParameterizedTest
    @CsvSource({"THROW, 1, Rank 1 failed", "FREEZE, 1, Rank 1 stalled", "FREEZE, 0, Rank 0 stalled"})
    void aFaultEndsTheWholeJob(Mishap mishap, int culprit, String message) throws Exception {
        Run run = run(Caller.class, mpirun(Rig.OPEN_MPI, "-n", "2"), "native", 2, mishap, culprit);
        assertThat(run.err()).contains(message);
        assertThat(run.status()).isEqualTo(1);
        assertThat(Run.mentioning(scratch.toString())).isEmpty();
    }

    @Test
    void twoHostsTalkOverTcp() throws Exception {
        List<String> hosts = List.of(
                "env",
                "MPIRUN=" + Rig.OPEN_MPI.mpi().launcher(),
                "sh",
                "src/test/resources/two-hosts.sh",
                scratch.toString(),
                "1",
                "2");
        Run run = run(Caller.class, new ArrayList<>(hosts), "native", 3, 0);
        assumeFalse(run.status() == NO_NETWORK, "no second host: " + run.err());
        assertThat(run.out()).as(run.err()).isEqualTo("[[0:0/1, 1:0/2, 2:1/2]]\n");
        assertThat(run.status()).isZero();
    }

    @ParameterizedTest
    @CsvSource({"mpj, libmpj-java", "native, openmpi-bin"})
    void aMissingTransportGivesItsInstallLine(String transport, String debianPackage) throws Exception {
        ProcessBuilder builder = new ProcessBuilder(ChildJvm.command(Caller.class, List.of(transport, 2, 0)));
        builder.environment().put(MpjInstallation.VARIABLE, scratch.toString());
        builder.environment().put(MpiInstallation.VARIABLE, "no-such-mpirun");
        assertThat(Run.of(builder, scratch).err()).contains("cannot run here", "apt-get install " + debianPackage);
    }

    private static List<String> mpirun(Rig rig, String... options) {
        List<String> command = new ArrayList<>(List.of(rig.mpi().launcher().toString(), "--bind-to", "none"));
        if (rig == Rig.OPEN_MPI) {
            command.addAll(List.of("--allow-run-as-root", "--oversubscribe", "--mca", "pml", "ob1"));
        }
        command.addAll(List.of(options));
        return command;
    }

    private Run run(Class<?> main, List<String> launcher, Object... arguments)
            throws IOException, InterruptedException {
        List<String> java = ChildJvm.command(main, List.of(arguments));
        java.add(1, "-Dmark=" + scratch); // By which to find the processes.
        launcher.addAll(java);
        ProcessBuilder builder = new ProcessBuilder(launcher);
        builder.environment()
                .putAll(Map.of(
                        "OMPI_MCA_odls_base_sigkill_timeout", "0", "TMPDIR", scratch.toString(), "UCX_TLS", "self,sm"));
        return Run.of(builder, scratch);
    }
}
