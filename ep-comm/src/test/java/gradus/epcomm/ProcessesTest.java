package gradus.epcomm;

import static gradus.epcomm.Base.floats;
import static gradus.epcomm.Base.ints;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import gradus.core.BadInputException;
import gradus.core.RunFailedException;
import gradus.core.ep.RowFormat;
import gradus.platform.ChildJvm;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ProcessesTest {
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private final List<Process> children = new ArrayList<>();

    @TempDir
    Path folder;

    /** What a child does after one correct round in each mode, until it is killed. */
    enum Role {
        DISPATCH_DIRECT,
        DISPATCH_RING,
        SEND_ONLY,
        SEND_ONLY_MASKED;

        EpConfig config(Duration timeout) {
            DataPath path = this == DISPATCH_RING ? DataPath.RING : DataPath.DIRECT;
            return Base.config()
                    .path(path)
                    .masking(this == SEND_ONLY_MASKED)
                    .timeout(timeout)
                    .build();
        }
    }

    static final class Child {
        private Child() {}

        public static void main(String[] args) throws IOException {
            Role role = Role.valueOf(args[1]);
            EpBuffer buffer =
                    SharedMemory.join(Path.of(args[0]), role.config(PATIENCE), Integer.parseInt(args[2]), PATIENCE);
            oneRound(buffer);
            if (role.name().startsWith("SEND_ONLY")) {
                buffer.lowLatency().startDispatch(Base.x(buffer), Base.routing(buffer), RowFormat.BF16);
                System.out.println("ready");
                System.in.read();
                return;
            }
            System.out.println("ready");
            while (true) {
                Base.dispatch(buffer);
            }
        }
    }

    @AfterEach
    void killChildren() {
        children.forEach(child -> ChildJvm.kill(child.toHandle()));
    }

    @ParameterizedTest
    @EnumSource
    @Tag("slow")
    void aKilledRankIsNamedOrMasked(Role role) throws IOException {
        EpConfig config = role.config(Duration.ofSeconds(2));
        try (SharedMemory memory = SharedMemory.create(config, folder)) {
            Process child = start(memory, role, 1);
            try (EpBuffer buffer = SharedMemory.join(memory.path(), config, 0, PATIENCE)) {
                assertThat(folder).isEmptyDirectory();
                oneRound(buffer);
                awaitReady(child);
                if (role.name().startsWith("DISPATCH")) {
                    Base.dispatch(buffer);
                }
                child.destroyForcibly().onExit().join();
                survive(buffer, role);
            }
        }
    }

    private static void survive(EpBuffer buffer, Role role) {
        switch (role) {
            case DISPATCH_DIRECT, DISPATCH_RING ->
                assertThatThrownBy(() -> Base.dispatch(buffer))
                        .isInstanceOf(RunFailedException.class)
                        .hasMessageContaining("lost rank 1 in dispatch");
            case SEND_ONLY ->
                assertThatThrownBy(() -> Base.finish(buffer, Base.dispatchFast(buffer), 3))
                        .hasMessageContaining("lost rank 1 in low-latency combine");
            case SEND_ONLY_MASKED -> {
                assertArrayEquals(floats(6, 4, 0), Base.finish(buffer, Base.dispatchFast(buffer), 3));
                assertArrayEquals(ints(1), buffer.lowLatency().masked());
                assertEquals(3, Base.dispatchFast(buffer).count());
            }
        }
    }

    @Test
    void theMemoryIsPrivateAndGoneOnceAllRanksAreKilled() throws IOException {
        try (SharedMemory memory = SharedMemory.create(Role.DISPATCH_RING.config(PATIENCE))) {
            assumeTrue(folder.getFileSystem().supportedFileAttributeViews().contains("posix"), "needs POSIX files");
            assertEquals(PosixFilePermissions.fromString("rw-------"), Files.getPosixFilePermissions(memory.path()));
            for (Process child : List.of(start(memory, Role.DISPATCH_RING, 0), start(memory, Role.DISPATCH_RING, 1))) {
                awaitReady(child);
            }
            children.forEach(child -> child.destroyForcibly().onExit().join());
            assertThat(memory.path()).doesNotExist();
        }
    }

    @Test
    void joiningNamesADisagreementOrAMissingRank() {
        EpConfig config = Base.config().lowLatencyTokens(8).build();
        try (SharedMemory memory = SharedMemory.create(config, folder)) {
            assertThatThrownBy(() -> SharedMemory.join(
                            memory.path(), Base.config().lowLatencyTokens(4).build(), 1, PATIENCE))
                    .isInstanceOf(BadInputException.class)
                    .hasMessageContainingAll("lowLatencyTokens=4", "lowLatencyTokens=8");
            assertThatThrownBy(() -> SharedMemory.join(memory.path(), config, 0, Duration.ofMillis(50)))
                    .hasMessageContaining("lost rank 1 in joining");
            assertThat(folder).isEmptyDirectory();
        }
    }

    @Test
    void onlyFilesOfDeadCreatorsAreSwept() throws IOException {
        Files.createFile(folder.resolve("gradus-ep-999999999-1"));
        Files.createFile(folder.resolve("gradus-ep-999999999-1.lock"));
        Path unmarked = Files.createFile(folder.resolve("gradus-ep-999999999-2"));
        try (SharedMemory alive = SharedMemory.create(Base.config().build(), folder)) {
            SharedMemory.create(Base.config().build(), folder).close();
            assertThat(folder.toFile().listFiles())
                    .containsExactlyInAnyOrder(
                            unmarked.toFile(),
                            alive.path().toFile(),
                            Path.of(alive.path() + ".lock").toFile());
        }
    }

    @Test
    void theExampleRunsFromItsSource() throws IOException {
        List<String> command = new ArrayList<>(ChildJvm.command(Child.class, List.of()));
        command.set(
                command.size() - 1, Path.of("..", "examples", "MoeLayer.java").toString());
        Process example = new ProcessBuilder(command).redirectErrorStream(true).start();
        children.add(example);
        assertThat(example.inputReader(StandardCharsets.UTF_8).lines().filter(line -> !line.startsWith("WARNING")))
                .containsExactlyInAnyOrder(
                        "As threads:",
                        "rank 0: [6.0, 22.0, 48.0]",
                        "rank 1: [28.0, 75.0, 48.0]",
                        "As processes:",
                        "rank 0: [6.0, 22.0, 48.0]",
                        "rank 1: [28.0, 75.0, 48.0]");
    }

    private static void oneRound(EpBuffer buffer) {
        assertArrayEquals(Base.OUTPUTS[buffer.rank()], Base.finish(buffer, Base.dispatch(buffer), 3));
        assertArrayEquals(Base.OUTPUTS[buffer.rank()], Base.finish(buffer, Base.dispatchFast(buffer), 3));
    }

    private Process start(SharedMemory memory, Role role, int rank) throws IOException {
        List<String> command =
                ChildJvm.command(Child.class, List.of(memory.path().toString(), role.name(), "" + rank));
        children.add(new ProcessBuilder(command).redirectErrorStream(true).start());
        return children.getLast();
    }

    private static void awaitReady(Process child) {
        assertThat(child.inputReader(StandardCharsets.UTF_8).lines().anyMatch("ready"::equals))
                .isTrue();
    }
}
