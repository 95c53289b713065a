package gradus.ranks.launch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import gradus.ranks.comm.Comm;
import gradus.ranks.internal.MpiInstallation;
import gradus.ranks.internal.MpiInstallation.Flavor;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Every way to run ranks that the tests cover. One that is not installed skips its tests. */
enum Rig {
    THREADS,
    MPJ,
    MPJ_TCP,
    OPEN_MPI,
    MPICH;

    static final Duration PATIENT = Duration.ofSeconds(60);

    /** Rank JVMs that start quickly, and in which garbage is collected often. */
    static final String SMALL_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xmx96m -Xmn4m";

    private record Adapted(RankLauncher launcher, List<String> prefix) implements RankLauncher {
        @Override
        public String description() {
            return launcher.description();
        }

        @Override
        public List<ProcessBuilder> launch(JobFolder folder) {
            List<ProcessBuilder> builders = launcher.launch(folder);
            for (ProcessBuilder builder : builders) {
                builder.command().addAll(0, prefix);
                builder.environment().put("JDK_JAVA_OPTIONS", SMALL_JVM);
            }
            return builders;
        }
    }

    RankGroup<Comm> open(int ranks, Duration timeout) {
        return RankGroup.open(launcher(), ranks, timeout);
    }

    RankLauncher launcher() {
        return switch (this) {
            case THREADS -> Transport.THREADS.launcher();
            case MPJ -> new Adapted(installed(Transport.MPJ), List.of());
            // This device listens on all interfaces, so it gets a network that has only loopback.
            case MPJ_TCP -> new Adapted(installed(Transport.MPJ_TCP), Namespaces.enterLoopbackOnly());
            case OPEN_MPI, MPICH -> new Adapted(new NativeLauncher(mpi()), List.of());
        };
    }

    MpiInstallation mpi() {
        Flavor flavor = Flavor.valueOf(name());
        Optional<MpiInstallation> found = MpiInstallation.all().stream()
                .filter(mpi -> mpi.flavor() == flavor && mpi.launcher() != null)
                .findFirst();
        require(found.isPresent(), flavor.description() + " is not installed");
        return found.orElseThrow();
    }

    private RankLauncher installed(Transport transport) {
        require(transport.obstacle().isEmpty(), transport.obstacle().orElse(""));
        return transport.launcher();
    }

    private void require(boolean present, String reason) {
        if (this != MPICH && "true".equals(System.getenv("CI"))) {
            assertThat(present).as("CI must install this transport: %s", reason).isTrue();
        }
        assumeTrue(present, reason);
    }
}
