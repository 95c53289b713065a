package gradus.ranks.launch;

import gradus.core.UnavailableException;
import gradus.ranks.internal.MpiInstallation;
import gradus.ranks.internal.NativeLink;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * Lets a program run under the user's own {@code mpirun} or {@code srun}, which start its {@code main} once for each
 * rank. Without such a launcher the two calls change nothing:
 *
 * <pre>{@code
 * UserLaunch.enter();
 * UserLaunch.exit(run(args));
 * }</pre>
 */
public final class UserLaunch {
    private static final int FAILED = 1;
    private static final int UNAVAILABLE = 3;

    private static volatile @Nullable LaunchedRanks joined;

    private UserLaunch() {}

    /** Returns on rank 0 alone. Every other rank serves rank 0 here, silently, and ends when it does. */
    public static void enter() {
        int launched = LauncherEnvironment.HERE.processes();
        if (launched == 0) {
            return;
        }
        MpiInstallation mpi;
        NativeLink link;
        try {
            mpi = installation()
                    .orElseThrow(() -> new UnavailableException("This launcher's MPI library was not found. Load its"
                            + " module on every host, or add the library's folder to LD_LIBRARY_PATH."));
            link = mpi.join(launched);
        } catch (UnavailableException e) {
            System.err.println(e.getMessage());
            System.exit(UNAVAILABLE);
            return;
        }
        if (link.rank() == 0) {
            joined = new LaunchedRanks(link, mpi.flavor().description());
            return;
        }
        try {
            LaunchedRanks.serve(link);
            link.finish();
            System.exit(0); // A launcher passes on the one status that is not 0.
        } catch (InterruptedException | RuntimeException e) {
            System.err.println("Rank " + link.rank() + " failed while it served rank 0: " + e);
            link.abort(FAILED);
        }
    }

    /** Ends this process, and under a launcher the whole job, with {@code status}. */
    public static void exit(int status) {
        LaunchedRanks job = joined;
        if (job != null) {
            System.out.flush();
            System.err.flush();
            job.leave(status);
        }
        System.exit(status);
    }

    /** The number of ranks that the user's launcher started; empty if there is no such launcher. */
    public static OptionalInt ranks() {
        return processes().stream().mapToInt(RunningRanks::size).findFirst();
    }

    static Optional<RunningRanks> processes() {
        return Optional.ofNullable(joined);
    }

    /** The library that suits the launcher of this process, if it has one; otherwise the default. */
    static Optional<MpiInstallation> installation() {
        return MpiInstallation.all().stream()
                .filter(mpi -> LauncherEnvironment.HERE.mpirun().orElse(mpi.flavor()) == mpi.flavor())
                .findFirst();
    }
}
