package gradus.ranks.launch;

import static java.util.Objects.requireNonNull;

import gradus.platform.ChildJvm;
import gradus.platform.TemporarySpace;
import gradus.ranks.internal.Link;
import gradus.ranks.internal.MpiInstallation;
import gradus.ranks.internal.MpiInstallation.Flavor;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

/**
 * Runs {@code mpirun} for ranks on this host, which talk through shared memory and are free to use any core. All its
 * files are in the job's folder, and it runs in a {@link PrivateNetwork} if there can be one.
 */
record NativeLauncher(MpiInstallation mpi) implements RankLauncher {
    /**
     * Runs the rest of its arguments, and tells the caller when they have ended. Once the caller's end of standard input
     * closes, it removes the job's folder, in case the caller has been killed.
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

    /** With these, mpirun and its ranks would take themselves for a part of the batch job in whose shell Gradus runs. */
    private static final Pattern BATCH_SYSTEM =
            Pattern.compile("(SLURM|PMI|PBS|LSB|PALS|SGE)_.*|PMIX_(?!MCA_|INSTALL_).*");

    /** Open MPI's default segment for a rank, and about as much for what mpirun shares with all. */
    private static final long SMALL_SEGMENT_BYTES = 4 << 20;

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
        return mpi.flavor().description();
    }

    @Override
    public long sharedBytes(int ranks) {
        return (ranks + 1) * SMALL_SEGMENT_BYTES;
    }

    @Override
    public List<ProcessBuilder> launch(JobFolder folder) {
        int ranks = folder.ranks();
        String path = folder.path().toString();
        List<String> command = new ArrayList<>(List.of("/bin/sh", "-c", THEN_CLEAN_UP, path));
        PrivateNetwork.PREFIX.ifPresent(command::addAll);
        command.add(requireNonNull(mpi.launcher()).toString());
        command.addAll(
                switch (mpi.flavor()) {
                    case OPEN_MPI -> List.of("--oversubscribe", "--host", "localhost:" + ranks);
                    // Left to clean up, Hydra kills the peers of a dead rank too fast to tell who died first.
                    case MPICH -> List.of("-launcher", "fork", "-hosts", "localhost", "-disable-auto-cleanup");
                });
        command.addAll(List.of("--bind-to", "none", "-n", Integer.toString(ranks)));
        command.addAll(List.of("env", "TMPDIR=" + TemporarySpace.FOLDER)); // Programs may not run from /dev/shm.
        command.addAll(ChildJvm.command(NativeLauncher.class, List.of(path, ranks, mpi.flavor(), mpi.library())));
        // In a private network the user may appear as root, but the cache of kernels stays where it is.
        command.add(command.lastIndexOf("-cp"), "-Duser.home=" + System.getProperty("user.home"));

        ProcessBuilder builder = new ProcessBuilder(command);
        builder.environment().keySet().removeIf(BATCH_SYSTEM.asMatchPredicate());
        DEFAULTS.forEach(builder.environment()::putIfAbsent);
        // Docker gives /dev/shm only 64 MB.
        if (TemporarySpace.free(TemporarySpace.SHARED_MEMORY) > 2L * ranks * SEGMENT_BYTES) {
            LARGE_FRAGMENTS.forEach(builder.environment()::putIfAbsent);
        }
        for (String variable :
                List.of("TMPDIR", "OMPI_MCA_btl_vader_backing_directory", "OMPI_MCA_btl_sm_backing_directory")) {
            builder.environment().put(variable, path);
        }
        return List.of(builder);
    }

    public static void main(String[] args) {
        JobFolder folder = JobFolder.of(args);
        Flavor flavor = Flavor.valueOf(args[2]);
        int rank = Integer.parseInt(System.getenv(flavor == Flavor.OPEN_MPI ? "OMPI_COMM_WORLD_RANK" : "PMI_RANK"));
        MpiInstallation mpi = new MpiInstallation(flavor, null, Path.of(args[3]));
        try {
            Link link = folder.serve(rank, () -> mpi.join(folder.ranks())).join();
            CompletableFuture.runAsync(link::finish)
                    .orTimeout(FINISH_SECONDS, TimeUnit.SECONDS)
                    .join();
        } catch (RuntimeException abandoned) {
            Runtime.getRuntime().halt(1);
        }
        Runtime.getRuntime().halt(0);
    }
}
