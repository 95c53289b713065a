package gradus.grading.engine;

import gradus.grading.assignment.Trial;
import gradus.grading.sandbox.SubmissionFailure;
import gradus.grading.schedule.ScheduledCalls;
import gradus.grading.schedule.ScheduledCalls.Kind;
import java.util.List;
import java.util.Optional;

/** The parent's side of the scheduler: runs trials under a schedule, and fetches what the child observed. */
record ScheduledRuns(SubmissionProcess submission) {
    /**
     * A call on the simulated machine that has a core for every thread.
     *
     * @param workers the threads that did some of the work
     * @param mistake what most likely keeps the speedup down
     */
    record Profile(long work, long span, int workers, Trial.Diagnosis mistake, List<String> timeline) {}

    /** How the trial failed, if it did. */
    Optional<SubmissionFailure> run(Trial trial, Kind schedule, int number) {
        try {
            submission.child().call(ScheduledCalls.SCHEDULE, schedule.name(), String.valueOf(number));
            trial.run(submission.child());
            return Optional.empty();
        } catch (SubmissionFailure failure) {
            return Optional.of(failure);
        }
    }

    List<String> observed() {
        return submission.child().lines(ScheduledCalls.OBSERVED);
    }

    String ask(String question) {
        return submission.child().call(question).text();
    }

    /** Of the latest call, which was in lockstep. */
    Profile profile() {
        List<String> lines = observed();
        String[] words = lines.getFirst().split(" ", -1);
        return new Profile(
                Long.parseLong(words[0]),
                Long.parseLong(words[1]),
                Integer.parseInt(words[2]),
                new Trial.Diagnosis(words[3], lines.get(1)),
                lines.subList(2, lines.size()));
    }

    static List<String> indented(List<String> lines) {
        return lines.stream().map(line -> "  " + line).toList();
    }
}
