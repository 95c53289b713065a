package gradus.grading.engine;

import gradus.core.RunFailedException;
import gradus.grading.assignment.Assignment;
import gradus.grading.assignment.Baseline;
import gradus.grading.assignment.Workbench;
import gradus.grading.compile.Javac;
import gradus.grading.sandbox.Child;
import gradus.grading.sandbox.Launch;
import gradus.grading.sandbox.Sandbox;
import gradus.grading.sandbox.SandboxLimits;
import gradus.grading.sandbox.SubmissionFailure;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Starts the children that submissions are timed beside. A baseline with sources is built once for all of them. */
final class Baselines {
    private record Program(Launch launch, Path folder) {}

    private final Sandbox sandbox;
    private final Javac javac;

    /** By the assignment and the baseline's name. */
    private final Map<List<Object>, Program> built = new HashMap<>();

    Baselines(Sandbox sandbox, Javac javac) {
        this.sandbox = sandbox;
        this.javac = javac;
    }

    Child start(String name, SubmissionProcess submission) {
        Assignment assignment = submission.assignment;
        Duration patient = Duration.ofMinutes(10);
        // The baseline's needs are not the students', but the same heap places arrays alike.
        SandboxLimits limits = new SandboxLimits(
                patient, patient, patient, Math.max(assignment.limits().memoryMb(), 512), 1 << 15, 1 << 10);
        return switch (assignment.problem().baseline(assignment, name)) {
            case Baseline.Rung(Launch launch) ->
                sandbox.startTrusted(launch, limits, Sandbox.timedFlags(limits, assignment.threads()));
            case Baseline.Built staffs -> {
                Program program =
                        built.computeIfAbsent(List.of(assignment, name), _ -> build(assignment, name, staffs));
                yield sandbox.start(program.launch, program.folder, limits, assignment.threads());
            }
            case Baseline.Own _ -> submission.secondChild();
            case Baseline.Absent absent -> start(absent.standIn(), submission);
        };
    }

    /** In a folder of its own, since a submission's child may read the folder that it was built in. */
    private Program build(Assignment assignment, String name, Baseline.Built baseline) {
        Path folder = sandbox.newFolder();
        try {
            return new Program(
                    baseline.build().apply(new Workbench(assignment, Map.of(), folder, javac, sandbox)), folder);
        } catch (SubmissionFailure e) {
            throw new RunFailedException(
                    "The baseline " + name + " is refused. " + e.reason() + " Run 'gradus assignment check'.", e);
        }
    }
}
