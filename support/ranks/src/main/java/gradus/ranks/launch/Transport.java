package gradus.ranks.launch;

import gradus.core.Settings;
import gradus.core.UnavailableException;
import gradus.core.Words;
import gradus.ranks.internal.MpiInstallation;
import java.util.Map;
import java.util.Optional;

/** The ways in which ranks can reach each other. {@link #toString} is the name that the user types. */
public enum Transport {
    THREADS,
    MPJ,
    MPJ_TCP,
    NATIVE;

    public static Transport named(String name) {
        return Words.parse(Transport.class, "transport", name);
    }

    /** The one that the settings name, or else the best. */
    public static Transport of(Settings settings) {
        return of(settings, 1);
    }

    /** The same, except that ranks are threads where they are too many for the best transport and none was named. */
    public static Transport of(Settings settings, int ranks) {
        return settings.transport()
                .map(Transport::named)
                .orElseGet(() -> ranks > best().maxRanks() && UserLaunch.ranks().isEmpty() ? THREADS : best());
    }

    /**
     * The best one installed that opens no port to the network. Where {@code native} would open one, threads stand in for
     * it: like shared memory they copy a message once, and MPJ Express copies it several times.
     */
    public static Transport best() {
        if (NATIVE.obstacle().isEmpty()) {
            return NATIVE.opensPorts() ? THREADS : NATIVE;
        }
        return MPJ.obstacle().isEmpty() ? MPJ : THREADS;
    }

    /** Whether starting its ranks here makes a process listen on all network interfaces. */
    public boolean opensPorts() {
        return this == MPJ_TCP || (this == NATIVE && UserLaunch.ranks().isEmpty() && PrivateNetwork.PREFIX.isEmpty());
    }

    /** Why this transport cannot be used here, and how to install it; empty if it can. */
    public Optional<String> obstacle() {
        return find().isPresent() ? Optional.empty() : Optional.of(howToInstall());
    }

    /** The name with the library that it would use, such as "native (Open MPI)"; empty if it is not installed. */
    public Optional<String> description() {
        return find().map(RankLauncher::description);
    }

    @Override
    public String toString() {
        return Words.of(this);
    }

    /** Whether all the ranks are threads of one JVM. */
    public boolean sharesJvm() {
        return this == THREADS || this == MPJ;
    }

    /** The most ranks that Gradus starts on one host. A typing error must not start thousands of JVMs. */
    public int maxRanks() {
        return switch (this) {
            case THREADS -> 512;
            case MPJ, MPJ_TCP -> 64; // MPJ Express takes 30 CPU seconds to start 96 ranks, and 226 to start 144.
            case NATIVE -> Math.max(64, Runtime.getRuntime().availableProcessors());
        };
    }

    RankLauncher launcher() {
        return find().orElseThrow(
                        () -> new UnavailableException("Transport " + this + " cannot run here: " + howToInstall()));
    }

    private Optional<RankLauncher> find() {
        return switch (this) {
            case THREADS -> Optional.of(new ThreadLauncher());
            case MPJ -> mpj("mpj (MPJ Express, all ranks in one process)", MpjThreads.class);
            case MPJ_TCP -> mpj("mpj-tcp (MPJ Express over TCP)", MpjTcpRank.class);
            case NATIVE ->
                UserLaunch.installation()
                        .filter(mpi ->
                                mpi.launcher() != null || UserLaunch.ranks().isPresent())
                        .map(NativeLauncher::new);
        };
    }

    private Optional<RankLauncher> mpj(String description, Class<?> main) {
        return MpjInstallation.find()
                .map(mpj -> Map.of(MpjInstallation.VARIABLE, mpj.home().toString()))
                .map(environment -> new JvmLauncher(description, main, sharesJvm(), environment));
    }

    private String howToInstall() {
        String variable = this == NATIVE ? MpiInstallation.VARIABLE : MpjInstallation.VARIABLE;
        String setting = System.getenv(variable);
        String where = setting == null ? "" : " at " + variable + "=" + setting;
        if (this == NATIVE && UserLaunch.installation().isPresent()) {
            return UserLaunch.installation().orElseThrow().library() + " is installed, but no mpirun for it was found"
                    + where
                    + ". Start Gradus with your cluster's launcher, as in `srun -n 4 ./gradus ...`, or run `sudo apt-get install openmpi-bin`.";
        }
        return this == NATIVE
                ? "neither Open MPI nor MPICH was found" + where + ". Run `sudo apt-get install openmpi-bin` or"
                        + " `brew install open-mpi`, or load your cluster's MPI module."
                : MpjInstallation.missing();
    }
}
