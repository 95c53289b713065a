package gradus.mpi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import gradus.platform.ChildJvm;
import gradus.platform.ChildProcess;
import gradus.ranks.launch.Transport;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Runs a test's {@code main} in a JVM whose ranks start quickly. A transport that is not installed skips the test. */
enum TransportRig {
    MPJ(Transport.MPJ, "mpj (MPJ Express, all ranks in one process)"),
    MPJ_TCP(Transport.MPJ_TCP, "mpj-tcp (MPJ Express over TCP)"),
    OPEN_MPI(Transport.NATIVE, "native (Open MPI)"),
    MPICH(Transport.NATIVE, "native (MPICH)");

    /** MPJ's TCP device listens on all interfaces, so it gets a network that has only loopback. */
    private static final String LOOPBACK_ONLY =
            "PATH=$PATH:/usr/sbin; ip link set lo up && hostname localhost && exec \"$@\"";

    record Run(int status, String out, String err) {}

    private final Transport transport;
    final String description;

    TransportRig(Transport transport, String description) {
        this.transport = transport;
        this.description = description;
    }

    /** Its temporary folder is "tmp" in {@code scratch}. */
    Run run(Path scratch, List<String> launcher, Class<?> main, Object... arguments) throws Exception {
        String mpirun = transport.description().equals(Optional.of(description))
                ? "mpirun"
                : this == MPICH ? "mpirun.mpich" : "mpirun.openmpi";
        boolean installed = transport == Transport.NATIVE
                ? ChildProcess.succeeds(List.of("sh", "-c", "command -v " + mpirun))
                : transport.obstacle().isEmpty();
        if (this != MPICH && "true".equals(System.getenv("CI"))) {
            assertThat(installed).as("CI must install %s", description).isTrue();
        }
        assumeTrue(installed, description + " is not installed");
        List<String> command = new ArrayList<>(launcher);
        if (this == MPJ_TCP) {
            assumeTrue(
                    ChildProcess.succeeds(List.of("unshare", "-rnu", "sh", "-c", LOOPBACK_ONLY, "sh", "true")),
                    "cannot make a network namespace");
            command.addAll(List.of("unshare", "-rnu", "sh", "-c", LOOPBACK_ONLY, "sh"));
        }
        command.addAll(ChildJvm.command(main, List.of(arguments)));
        command.add(command.indexOf("-cp"), "-Djava.io.tmpdir=" + Files.createDirectory(scratch.resolve("tmp")));
        ProcessBuilder builder = new ProcessBuilder(command)
                .redirectOutput(scratch.resolve("out").toFile())
                .redirectError(scratch.resolve("err").toFile());
        builder.environment()
                .putAll(Map.of(
                        "GRADUS_MPIRUN",
                        mpirun,
                        "MPIRUN",
                        mpirun,
                        "TMPDIR",
                        scratch.toString(),
                        "JDK_JAVA_OPTIONS",
                        "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xmx96m -Xmn4m"));
        Process process = builder.start();
        try {
            boolean ended = process.waitFor(Duration.ofMinutes(2));
            String err = Files.readString(scratch.resolve("err"));
            assertThat(ended).as("it should end, but printed: %s", err).isTrue();
            return new Run(process.exitValue(), Files.readString(scratch.resolve("out")), err);
        } finally {
            ChildJvm.kill(process.toHandle());
        }
    }
}
