package gradus.mpi;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import gradus.core.BadInputException;
import gradus.core.GradusException;
import gradus.core.Settings;
import gradus.core.ep.Batch;
import gradus.core.ep.Ep;
import gradus.core.ep.EpJob;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpOptions.Mode;
import gradus.core.ep.Expert;
import gradus.core.ep.RowFormat;
import gradus.core.ep.inputs.Router;
import gradus.core.ep.inputs.SeededBatch;
import gradus.core.ep.layer.Links;
import gradus.harness.ep.EpConformance;
import gradus.mpi.TransportRig.Run;
import gradus.platform.TemporarySpace;
import gradus.ranks.launch.Transport;
import gradus.ranks.launch.UserLaunch;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Dispatch and combine over the transports that start processes, from a JVM whose ranks start quickly. */
@Tag("slow")
class EpTransportsTest {
    private static final EpOptions NORMAL = EpOptions.defaults().withExpert(new Expert.Scale());

    @TempDir
    Path scratch;

    @ParameterizedTest
    @CsvSource({"MPJ, mpj, 4", "MPJ_TCP, mpj-tcp, 2", "MPICH, native, 2"})
    void everyRouteIsRight(TransportRig rig, String transport, int ranks) throws Exception {
        Run run = run(rig, transport, ranks, "links");
        assertThat(run.out()).as(run.err()).contains("over " + rig.description + " on 1 host");
        assertThat(run.status()).isZero();
    }

    @Test
    void aDeadRankIsNamedAndLeavesNothing() throws Exception {
        Run run = run(TransportRig.OPEN_MPI, "native", 4, "kill");
        assertThat(run.err()).containsPattern("Rank 3 died in phase '(dispatch|experts|combine)'");
        assertThat(run.status()).isEqualTo(1);
        assertThat(ProcessHandle.allProcesses().map(process -> read(process, "cmdline")))
                .noneMatch(line -> line.contains(scratch.toString()));
        assertThat(scratch.resolve("tmp")).isEmptyDirectory();
        List<String> pids = run.out().lines().toList();
        assertThat(pids).hasSize(4);
        pids.forEach(pid ->
                assertThat(TemporarySpace.SHARED_MEMORY).isDirectoryNotContaining("glob:**/gradus-ep-" + pid + "-*"));
    }

    @Test
    void twoHostsAreTwoNodes() throws Exception {
        List<String> hosts =
                List.of("sh", "../support/ranks/src/test/resources/two-hosts.sh", scratch.toString(), "2", "2");
        Run run = TransportRig.OPEN_MPI.run(scratch, hosts, EpTransportsTest.class, "native", 4, "links");
        assumeTrue(run.status() != 77, "no second host: " + run.err());
        assertThat(run.out())
                .as(run.err())
                .contains("on 2 hosts", "saved true", "Ranks 0 and 2 are on different hosts");
        assertThat(run.status()).isZero();
    }

    private Run run(TransportRig rig, String transport, int ranks, String ending) throws Exception {
        return rig.run(scratch, List.of(), EpTransportsTest.class, transport, ranks, ending);
    }

    /** Checks every route, in nodes of two ranks. Arguments: the transport, the ranks, and "links" or "kill". */
    public static void main(String[] args) {
        UserLaunch.enter();
        int status = 0;
        try {
            check(Settings.defaults().withTransport(args[0]), Integer.parseInt(args[1]), args[2].equals("kill"));
        } catch (GradusException e) {
            System.err.println(e.getMessage());
            status = 1;
        }
        UserLaunch.exit(status);
    }

    private static void check(Settings settings, int ranks, boolean kill) {
        Batch batch = new SeededBatch(ranks, 2 * ranks, 5, 40, 3, Router.UNIFORM, 1).load(Arena.ofAuto());
        EpOptions low = NORMAL.withMode(Mode.LOW_LATENCY).withFormat(RowFormat.FP8),
                twoHops = NORMAL.withRanksPerNode(2);
        for (EpOptions options : List.of(NORMAL, low.withLogFmt(true), twoHops, low.withRanksPerNode(2))) {
            EpConformance.check(Ep.variant("mpi"), batch, options, settings);
        }
        if (Transport.of(settings) == Transport.NATIVE) {
            EpConformance.check(Ep.variant("alltoallv"), batch, low, settings);
        }
        try (EpJob job = Ep.prepare("mpi", batch.shape(Mode.NORMAL), twoHops, settings)) {
            job.run(batch, batch.allocateOutput(Arena.ofAuto()));
            if (kill) {
                killLastRankWhileRunning(job, ranks);
            }
            Links links = Links.of(job).orElseThrow();
            System.out.println(job.detail().orElseThrow());
            System.out.println("saved "
                    + (links.linkBytes().dispatchNetwork()
                            < links.flatLinkBytes().dispatchNetwork()));
        }
        try (EpJob _ = Ep.prepare("mpi", batch.shape(Mode.NORMAL), NORMAL.withRanksPerNode(ranks), settings)) {
            System.out.println("one node");
        } catch (BadInputException refusal) {
            System.out.println(refusal.getMessage());
        }
    }

    private static void killLastRankWhileRunning(EpJob job, int ranks) {
        List<ProcessHandle> processes =
                IntStream.range(0, ranks).mapToObj(EpTransportsTest::processOf).toList();
        processes.forEach(process -> System.out.println(process.pid()));
        CompletableFuture.delayedExecutor(50, TimeUnit.MILLISECONDS).execute(processes.getLast()::destroyForcibly);
        while (true) {
            job.dispatch();
            job.runExperts();
            job.combine();
        }
    }

    private static ProcessHandle processOf(int rank) {
        return ProcessHandle.current()
                .descendants()
                .filter(process -> read(process, "environ").contains("OMPI_COMM_WORLD_RANK=" + rank + "\0"))
                .findFirst()
                .orElseThrow();
    }

    private static String read(ProcessHandle process, String file) {
        try {
            return Files.readString(Path.of("/proc/" + process.pid() + "/" + file), ISO_8859_1);
        } catch (IOException gone) {
            return "";
        }
    }
}
