package gradus.grading.engine;

import gradus.grading.assignment.Assignment;
import gradus.grading.assignment.Language;
import gradus.grading.assignment.Trial;
import gradus.grading.sandbox.Child;
import gradus.grading.sandbox.Sandbox;
import gradus.grading.sandbox.SandboxLimits;
import gradus.grading.sandbox.SubmissionFailure;
import gradus.grading.sandbox.SubmissionFailure.Cause;
import gradus.platform.Scratch;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A built submission, and the one child at a time that runs it. All its children share one allowance of time. */
final class SubmissionProcess implements AutoCloseable {
    private final Sandbox sandbox;
    private final Language.Program program;
    private final Path folder;
    final Assignment assignment;

    /** The cores that a child on the scheduler believes it has; 0 for an ordinary child. */
    private final int simulatedCores;

    private Duration timeLeft;
    private @Nullable Child child;

    SubmissionProcess(
            Sandbox sandbox, Language.Program program, Path folder, Assignment assignment, int simulatedCores) {
        this.simulatedCores = simulatedCores;
        this.sandbox = sandbox;
        this.program = program;
        this.folder = folder;
        this.assignment = assignment;
        this.timeLeft = (simulatedCores > 0 ? assignment.limits().whenScheduled() : limits()).total();
    }

    /** The same submission in children whose threads run on the scheduler, with an allowance of their own. */
    SubmissionProcess scheduled(int cores) {
        return new SubmissionProcess(sandbox, program, folder, assignment, cores);
    }

    Set<String> uses() {
        return program.uses();
    }

    /** The running child, or a new one. */
    Child child() {
        if (child == null || !child.isAlive()) {
            stop();
            child = simulatedCores > 0
                    ? sandbox.startScheduled(
                            program.launch(), folder, assignment.limits().whenScheduled(), simulatedCores)
                    : secondChild();
            child.setTimeLeft(timeLeft);
        }
        return child;
    }

    private SandboxLimits limits() {
        return assignment.language().limits(assignment.limits());
    }

    /** Pools that earlier calls left open pile up. That is not this case's fault, so it gets a second try in a new child. */
    void run(Trial trial) {
        try {
            trial.run(child());
        } catch (SubmissionFailure failure) {
            if (failure.how() != Cause.TOO_MANY_THREADS) {
                throw failure;
            }
            trial.run(child());
        }
    }

    /** The last lines that the latest child printed, even if it has died. */
    List<String> printed() {
        return child == null ? List.of() : child.printed();
    }

    /** A further child with an allowance of its own, which the caller closes. */
    Child secondChild() {
        return sandbox.start(program.launch(), folder, limits(), assignment.threads());
    }

    /** Removes what was built, too. */
    @Override
    public void close() {
        stop();
        Scratch.delete(folder);
    }

    /** Ends the child. The next one remembers nothing. */
    void stop() {
        if (child != null) {
            timeLeft = child.timeLeft();
            child.close();
            child = null;
        }
    }
}
