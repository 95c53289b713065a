package gradus.ranks.launch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gradus.core.BadInputException;
import gradus.core.RunFailedException;
import gradus.platform.ChildJvm;
import gradus.ranks.comm.Comm;
import gradus.ranks.internal.MpiInstallation;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@DisabledOnOs(value = OS.WINDOWS, disabledReason = "the faults are made with Unix signals")
@Tag("slow")
class FaultTest {
    private static final Duration SHORT = Duration.ofMillis(800);

    /** Tells the test where its job's files are. */
    private record Observed(RankLauncher launcher, AtomicReference<Path> folder) implements RankLauncher {
        @Override
        public String description() {
            return launcher.description();
        }

        @Override
        public List<ProcessBuilder> launch(JobFolder jobFolder) {
            folder.set(jobFolder.path());
            return launcher.launch(jobFolder);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            THREADS  | THROW    | Rank 1 failed in phase 'compute': java.lang.ArithmeticException: as planned
            THREADS  | SLEEP    | Rank 1 stalled in phase 'compute': it has done no work for 0.8 s.
            THREADS  | SKIP     | Rank 1 finished in phase 'compute', but rank
            THREADS  | DEADLOCK | Rank 1 is deadlocked in phase 'compute'
            MPJ      | THROW    | Rank 1 failed in phase 'compute'
            MPJ_TCP  | KILL     | Rank 1 died in phase 'compute'
            OPEN_MPI | THROW    | Rank 1 failed in phase 'compute'
            OPEN_MPI | KILL     | Rank 1 died in phase 'compute'
            OPEN_MPI | FREEZE   | Rank 1 stalled in phase 'compute': it has not answered for 0.8 s.
            MPICH    | KILL     | Rank 1 died in phase 'compute'
            """)
    void theCulpritIsNamedAndNothingIsLeft(Rig rig, Mishap mishap, String message) throws InterruptedException {
        Observed launcher = new Observed(rig.launcher(), new AtomicReference<>());
        try (RankGroup<Comm> group = RankGroup.open(launcher, 3, SHORT)) {
            for (int attempt = 0; attempt < 2; attempt++) {
                assertThatThrownBy(() -> mishap.strike(group, 1))
                        .isInstanceOf(RunFailedException.class)
                        .hasMessageStartingWith(message)
                        .hasMessageNotContaining("incubator");
            }
            Run.assertNothingLeftOf(launcher.folder().get(), 1);
        }
    }

    @Test
    void longArithmeticIsNoStallAndIsBookedToItsPhase() {
        try (RankGroup<Comm> group = Rig.THREADS.open(3, SHORT)) {
            Mishap.COMPUTE_ON_A_WORKER.strike(group, 1);
            Map<String, Double> phases = group.phases().get(1);
            assertThat(phases.keySet()).containsExactly("distribution", "compute", "reduction");
            assertThat(phases.get("compute")).isGreaterThanOrEqualTo(Mishap.COMPUTE_NANOS / 1e9);
        }
    }

    @Test
    void aRanksRefusalStaysARefusal() {
        try (RankGroup<Comm> group = Rig.THREADS.open(2, Rig.PATIENT)) {
            assertThatThrownBy(() -> Mishap.REFUSE.strike(group, 0))
                    .isInstanceOf(BadInputException.class)
                    .hasMessage("Rank 0 failed in phase 'compute': Too large.");
        }
    }

    @Test
    void aLauncherThatFailsIsQuoted(@TempDir Path scratch) {
        Path missing = scratch.resolve("no-mpirun");
        RankLauncher broken =
                new NativeLauncher(new MpiInstallation(MpiInstallation.Flavor.OPEN_MPI, missing, missing));
        assertThatThrownBy(() -> RankGroup.open(broken, 2, Rig.PATIENT))
                .isInstanceOf(RunFailedException.class)
                .hasMessageContainingAll("start-up", "ended before rank 0", "no-mpirun");
    }

    @ParameterizedTest
    @CsvSource({"MPJ, mpj, KILL", "OPEN_MPI, native, KILL", "OPEN_MPI, native, TERM"})
    void ranksGoWithTheirCaller(Rig rig, String transport, String signal, @TempDir Path scratch) throws Exception {
        rig.launcher();
        List<String> command = ChildJvm.command(Caller.class, List.of(transport, 2, Mishap.SLEEP, 1));
        command.add(command.indexOf("-cp"), "-Djava.io.tmpdir=" + scratch);
        ProcessBuilder builder = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.DISCARD);
        builder.environment().put("JDK_JAVA_OPTIONS", Rig.SMALL_JVM);
        Process caller = builder.start();
        try {
            assertThat(caller.inputReader(UTF_8).readLine()).isEqualTo("started");
            Path folder = Run.jobFolders(caller.pid(), scratch).getFirst();
            assertThat(Run.mentioning(folder.toString())).isNotEmpty();
            Run.signal(signal, caller.pid());
            Run.assertNothingLeftOf(folder, 15);
        } finally {
            ChildJvm.kill(caller.toHandle());
        }
    }
}
