package gradus.grading.engine;

import static gradus.grading.engine.Fixture.HONEST;
import static gradus.grading.engine.Fixture.STAFF;
import static gradus.grading.engine.Fixture.assignment;
import static gradus.grading.engine.Fixture.cases;
import static gradus.grading.engine.Fixture.grade;
import static gradus.grading.engine.Fixture.speed;
import static gradus.grading.engine.Fixture.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import gradus.grading.assignment.Assignment;
import gradus.grading.assignment.Baseline;
import gradus.grading.assignment.GradedProblem;
import gradus.grading.assignment.Language;
import gradus.grading.assignment.StudentInterface;
import gradus.grading.assignment.Trial;
import gradus.grading.engine.Grade.Item;
import gradus.grading.engine.Grade.Outcome;
import gradus.grading.sandbox.Child;
import gradus.grading.sandbox.Launch;
import gradus.grading.sandbox.SubmissionFailure;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.function.ToDoubleBiFunction;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** The children are real. Where a score is asserted, the seconds are scripted. */
@Tag("slow")
class TimingTest {
    private static final String START =
            "allow = ['threads']\n[limits]\ntiming_seconds = 0.1\n" + cases("Right", "shapes = ['3']");

    @TempDir
    Path folder;

    @Test
    void aMidScaleSpeedIsTimedAgainInNewProcessesAndAClearOneIsNot() {
        Set<Child> children = new HashSet<>();
        ToDoubleBiFunction<Trial, Child> same = (_, child) -> {
            children.add(child);
            return 0.01;
        };

        Item middle = grade(STAFF, timedBy(same, assignment(START + speed(0.5, 2))), folder, HONEST, "")
                .items()
                .getLast();
        assertThat(middle.earned()).isEqualTo(20);
        assertThat(children).hasSizeGreaterThan(2);

        children.clear();
        Item clear = grade(STAFF, timedBy(same, assignment(START + speed(0.1, 0.4))), folder)
                .items()
                .getLast();
        assertThat(clear.outcome()).isEqualTo(Outcome.PASSED);
        assertThat(children).hasSize(2);
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aThreadLeftRunningIsStoppedWhileTheBaselineRuns() {
        List<Boolean> stopped = new ArrayList<>();
        Set<Trial> seen = new HashSet<>();
        ToDoubleBiFunction<Trial, Child> spy = (trial, _) -> {
            if (!seen.add(trial)) { // Only the baseline gets an input twice.
                stopped.add(isStudentStopped());
            }
            return 0.01;
        };
        String saboteur = "static { new Thread(() -> { while (true) Thread.yield(); }).start(); }";

        grade(STAFF, timedBy(spy, assignment(START + speed(0.1, 0.4))), folder, HONEST, saboteur);

        assertThat(stopped).isNotEmpty().containsOnly(true);
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aSubmissionIsPinnedToItsShareOfTheCores() {
        TimingConditions real = new TimingConditions(Path.of("/"), 2);
        assumeTrue(
                real.others().usableCores().size() > 1 && real.obstacle(1).isEmpty(),
                "there is no further core to keep it from");
        Assignment two = assignment(START + speed(0.1, 0.4));
        Assignment one = two.withWorkers(1);
        List<String> statuses = new ArrayList<>();

        try (Grader grader = new Grader(Mode.STUDENT, Fixture.ISOLATION, real)) {
            grade(
                    grader,
                    timedBy(
                            (_, _) -> {
                                statuses.add(read(student(), "status"));
                                return 0.01;
                            },
                            one),
                    folder,
                    HONEST,
                    "");
        }

        assertThat(statuses.getLast())
                .contains("Cpus_allowed_list:\t" + real.others().usableCores().getFirst() + "\n");
    }

    @Test
    void theGivenKernelIsABaselineAndAYardstick() {
        Assignment assignment = assignment(START + speed(0.0001, 0.0002).replace("reordered", "given-kernel"));

        Item speed = grade(STAFF, assignment, folder, HONEST, "").items().getLast();

        assertThat(Fixture.text(speed)).contains("times the speed of the course's `Kernel`");
        assertThat(new SurveyPlan(assignment, List.of(), List.of(2)).points())
                .extracting(Object::toString)
                .contains("the given-kernel on 48 with 1 threads", "the given-kernel on 48 with 2 threads");
    }

    @Test
    void tooFewCoresWithholdOnlyTheSpeed() {
        try (Grader small = new Grader(Mode.STAFF, Fixture.ISOLATION, new TimingConditions(folder, 1))) {
            Grade grade = grade(small, assignment(START + speed(0.001, 0.002)), folder, HONEST, "");

            assertThat(grade.items()).extracting(Item::outcome).containsExactly(Outcome.PASSED, Outcome.WITHHELD);
            assertThat(grade.items().getLast().reason())
                    .isEqualTo("Withheld, since the timing needs 2 cores, and this machine has 1.");
            assertThat(grade.withheld()).isEqualTo(40);
        }
    }

    /** A stopped child gets no core, which is also what a starved one and a suspended one look like. */
    @Test
    @EnabledOnOs(OS.LINUX)
    void timeInWhichTheSubmissionCannotRunDoesNotCount() {
        Assignment brief = changing(
                "probes",
                real -> List.of(new Scripted((Trial) ((List<?>) real).getFirst(), (trial, child) -> {
                    child.processes().freeze();
                    CompletableFuture.delayedExecutor(2, TimeUnit.SECONDS).execute(child.processes()::thaw);
                    return trial.run(child);
                })),
                assignment("[limits]\ncall_seconds = 1\n" + cases("Right", "shapes = ['3']")));

        assertThat(grade(STAFF, brief, folder, HONEST, "").score()).isEqualTo(10);
    }

    @Test
    void aMissingDeviceWithholdsEverything() {
        Assignment needsGpu =
                changing("obstacle", _ -> Optional.of("there is no GPU."), assignment(START + speed(1, 2)));

        Grade grade = grade(STAFF, needsGpu, folder, HONEST, "");

        assertThat(grade.withheld()).isEqualTo(50);
        assertThat(grade.items().getFirst().reason()).contains("there is no GPU");
    }

    @Test
    void aBrokenBaselineIsTheGradersFault() {
        Assignment broken =
                changing("baseline", _ -> new Baseline.Rung(Launch.of(Object.class)), assignment(START + speed(1, 2)));

        Grade grade = STAFF.grade(broken, write(folder, "Matmul.java", Fixture.source(HONEST, "")), _ -> {});

        assertThat(grade.fault()).startsWith("A child process did not start.");
        assertThat(grade.items()).extracting(Item::outcome).containsOnly(Outcome.WITHHELD);
    }

    private static ProcessHandle student() {
        return ProcessHandle.current()
                .descendants()
                .filter(process -> process.info().command().orElse("").endsWith("java"))
                .filter(process -> read(process, "cmdline").contains("JavaChild"))
                .findFirst()
                .orElseThrow();
    }

    /** A signal takes effect a moment after it is sent, so this looks several times. */
    private static boolean isStudentStopped() {
        ProcessHandle student = student();
        long deadline = System.nanoTime() + 1_000_000_000L;
        while (!read(student, "status").contains("(stopped)") && System.nanoTime() - deadline < 0) {
            Thread.onSpinWait();
        }
        return read(student, "status").contains("(stopped)");
    }

    private static String read(ProcessHandle process, String file) {
        try {
            return Files.readString(Path.of("/proc/" + process.pid(), file));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private record Scripted(Trial real, ToDoubleBiFunction<Trial, Child> seconds) implements Trial {
        @Override
        public String name() {
            return real.name();
        }

        @Override
        public double run(Child child) {
            real.run(child);
            return seconds.applyAsDouble(real, child);
        }

        @Override
        public Explanation explain(SubmissionFailure failure, Supplier<Child> child) {
            return real.explain(failure, child);
        }
    }

    private static Assignment timedBy(ToDoubleBiFunction<Trial, Child> seconds, Assignment assignment) {
        return changing("timed", real -> new Scripted((Trial) real, seconds), assignment);
    }

    private static <T> T changing(String name, UnaryOperator<Object> change, Class<T> type, T real) {
        return type.cast(
                Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (_, method, arguments) -> {
                    Object result = method.invoke(real, arguments);
                    return method.getName().equals(name) ? change.apply(result) : result;
                }));
    }

    /** The same assignment, but for what one method of its problem or its language returns. */
    private static Assignment changing(String name, UnaryOperator<Object> change, Assignment real) {
        return new Assignment(
                real.name(),
                real.title(),
                new StudentInterface(
                        real.api().name(),
                        changing(name, change, GradedProblem.class, real.problem()),
                        changing(name, change, Language.class, real.language()),
                        real.api().checks()),
                real.entry(),
                real.threads(),
                real.ranks(),
                real.allow(),
                real.deny(),
                real.limits(),
                real.rubric(),
                null,
                List.of());
    }
}
