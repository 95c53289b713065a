package gradus.ranks.launch;

import gradus.ranks.internal.Link;
import gradus.ranks.internal.MpiInstallation;
import gradus.ranks.internal.MpiInstallation.Flavor;
import gradus.ranks.internal.NativeLink;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Runs {@code mpirun} for ranks on this host, which talk through shared memory and are free to use any core. */
record NativeLauncher(MpiInstallation mpi) implements RankLauncher {
    /**
     * Runs the rest of its arguments, and then removes the job's folder in case the caller has been killed. A caller that
     * is alive needs the output, so that is held back until the caller's end of standard input closes.
     */
    private static final String THEN_CLEAN_UP =
            "trap : INT TERM HUP PIPE; read mark _; \"$@\" </dev/null; echo $mark; read _; rm -rf -- \"$0\" \"$0.lock\"";

    /** The user's own values of these win. */
    private static final Map<String, String> DEFAULTS = Map.of(
            "OMPI_ALLOW_RUN_AS_ROOT", "1",
            "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1",
            "OMPI_MCA_pml", "ob1",
            "OMPI_MCA_btl", "self,vader",
            "OMPI_MCA_mpi_yield_when_idle", "0", // Backoff sees to that.
            "UCX_TLS", "self,sm");

    private static final long SEGMENT_BYTES = 64 << 20;

    /**
     * Where a process may not read another's memory, as in most containers, Open MPI moves three 32 KB fragments for
     * each poll, too little to overlap arithmetic. SUMMA on 16 Sapphire Rapids cores waited 230 ms with that, and 11 ms
     * with these.
     */
    private static final Map<String, String> LARGE_FRAGMENTS = Map.of(
            "OMPI_MCA_btl_vader_max_send_size", "262144",
            "OMPI_MCA_btl_vader_segment_size", Long.toString(SEGMENT_BYTES),
            "OMPI_MCA_pml_ob1_send_pipeline_depth", "8",
            "OMPI_MCA_pml_ob1_recv_pipeline_depth", "8");

    /** {@code MPI_Finalize} waits for every rank, and one of them may be frozen. */
    private static final int FINISH_SECONDS = 4;

    @Override
    public String description() {
        return describe(mpi.flavor());
    }

    static String describe(Flavor flavor) {
        return "native (" + flavor.title() + ")";
    }

    @Override
    public List<ProcessBuilder> processes(int ranks, JobFolder folder) {
        String path = folder.path().toString();
        List<String> command = new ArrayList<>(List.of("/bin/sh", "-c", THEN_CLEAN_UP, path));
        command.add(mpi.launcher().toString());
        command.addAll(
                switch (mpi.flavor()) {
                    case OPEN_MPI -> List.of("--oversubscribe", "--host", "localhost:" + ranks);
                    // Left to clean up, Hydra kills the peers of a dead rank too fast to tell who died first.
                    case MPICH -> List.of("-launcher", "fork", "-hosts", "localhost", "-disable-auto-cleanup");
                });
        command.addAll(List.of("--bind-to", "none", "-n", Integer.toString(ranks)));
        command.addAll(RankLauncher.jvm(NativeLauncher.class, path, mpi.flavor(), mpi.library()));
        ProcessBuilder builder = new ProcessBuilder(command);
        DEFAULTS.forEach(builder.environment()::putIfAbsent);
        if (new File("/dev/shm").getUsableSpace() > 2L * ranks * SEGMENT_BYTES) { // Docker gives it only 64 MB.
            LARGE_FRAGMENTS.forEach(builder.environment()::putIfAbsent);
        }
        builder.environment().put("TMPDIR", path); // Two Open MPI jobs otherwise race for one session folder.
        return List.of(builder);
    }

    public static void main(String[] args) {
        JobFolder folder = new JobFolder(Path.of(args[0]));
        Flavor flavor = Flavor.valueOf(args[1]);
        int rank = Integer.parseInt(System.getenv(flavor == Flavor.OPEN_MPI ? "OMPI_COMM_WORLD_RANK" : "PMI_RANK"));
        ThreadGroup threads = new ThreadGroup("rank-" + rank);
        try {
            Link link = folder.serve(rank, threads, () -> new NativeLink(flavor, Path.of(args[2])))
                    .join();
            CompletableFuture.runAsync(link::finish)
                    .orTimeout(FINISH_SECONDS, TimeUnit.SECONDS)
                    .join();
        } catch (RuntimeException abandoned) {
            Runtime.getRuntime().halt(1);
        }
        Runtime.getRuntime().halt(0);
    }
}
