package gradus.ranks.launch;

import gradus.core.BadInputException;
import gradus.core.Settings;
import gradus.core.UnavailableException;
import gradus.ranks.internal.MpiInstallation;
import gradus.ranks.internal.MpjInstallation;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** The ways in which ranks can reach each other. {@link #toString} is the name that the user types. */
public enum Transport {
    THREADS,
    MPJ,
    MPJ_TCP,
    NATIVE;

    public static Transport named(String name) {
        return Stream.of(values())
                .filter(transport -> transport.toString().equals(name))
                .findFirst()
                .orElseThrow(() -> new BadInputException(
                        "There is no transport '" + name + "'. Choose from " + Arrays.toString(values()) + "."));
    }

    /** The one that the settings name, or else the best. */
    public static Transport of(Settings settings) {
        return settings.transport().map(Transport::named).orElseGet(Transport::best);
    }

    /** The best one installed. Never {@link #MPJ_TCP}, which opens ports to the network. */
    public static Transport best() {
        return Stream.of(NATIVE, MPJ)
                .filter(transport -> transport.obstacle().isEmpty())
                .findFirst()
                .orElse(THREADS);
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
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** Whether all the ranks are threads of one JVM. */
    public boolean sharesJvm() {
        return this == THREADS || this == MPJ;
    }

    /** The most ranks that Gradus starts on one host. A slip of the finger must not start thousands of JVMs. */
    public int maxRanks() {
        return sharesJvm() ? 512 : Math.max(64, Runtime.getRuntime().availableProcessors());
    }

    RankLauncher launcher() {
        return find().orElseThrow(
                        () -> new UnavailableException("Transport " + this + " cannot run here: " + howToInstall()));
    }

    private Optional<RankLauncher> find() {
        return switch (this) {
            case THREADS -> Optional.of(new ThreadLauncher());
            case MPJ -> MpjInstallation.find().map(MpjLauncher::new);
            case MPJ_TCP -> MpjInstallation.find().map(MpjTcpLauncher::new);
            case NATIVE -> UserLaunch.installation().map(NativeLauncher::new);
        };
    }

    private String howToInstall() {
        String variable = this == NATIVE ? MpiInstallation.VARIABLE : MpjInstallation.VARIABLE;
        String setting = System.getenv(variable);
        String where = setting == null ? "" : " at " + variable + "=" + setting;
        return this == NATIVE
                ? "neither Open MPI nor MPICH was found" + where + ". Run `sudo apt-get install openmpi-bin` or"
                        + " `brew install open-mpi`, or load your cluster's MPI module."
                : "MPJ Express was not found" + where + ". Run `sudo apt-get install libmpj-java`, or unpack MPJ"
                        + " Express 0.44 and point MPJ_HOME at it.";
    }
}
