package gradus.grading.problem;

import gradus.grading.assignment.Shrinker;
import gradus.grading.assignment.Shrinker.Axis;
import gradus.grading.assignment.Trial;
import gradus.grading.call.Call;
import gradus.grading.call.CallMistake;
import gradus.grading.call.Invocation;
import gradus.grading.call.Reruns;
import gradus.grading.sandbox.Child;
import gradus.grading.sandbox.SubmissionFailure;
import gradus.grading.sandbox.SubmissionFailure.Cause;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One call on a problem file's case. After a failure it finds the smallest case that fails, and names the mistake. */
final class ProblemTrial implements Trial {
    private static final Diagnosis
            OUT_OF_BOUNDS =
                    new Diagnosis(
                            "out-of-bounds",
                            "an index runs past the edge. Look at the last share, which may be short or empty."),
            NOTHING_WRITTEN =
                    new Diagnosis("nothing-written", "the answer is never written. The array is left as it was given."),
            CHANGED_INPUT =
                    new Diagnosis(
                            "changed-input", "it writes to an array that it should leave as it is. Work in a copy."),
            UNWRITTEN_TAIL =
                    new Diagnosis(
                            "unwritten-tail",
                            "the last elements are left as they were given. A size that does not divide by the share leaves a rest, which needs a turn too."),
            WRONG_WHEN_SHARED =
                    new Diagnosis(
                            "wrong-when-shared",
                            "in how the work is shared, since with one worker this case passes. Look at the borders between the shares, at empty shares, and at what the workers have in common.");

    private final ProblemFile file;
    private final ProblemCase input;

    /** Kept because a race may never show again. */
    private @Nullable ProblemAttempt wrong;

    private @Nullable Call repeated;

    ProblemTrial(ProblemFile file, ProblemCase input) {
        this.file = file;
        this.input = input;
    }

    ProblemTrial sequential() {
        return new ProblemTrial(file, input.on(Invocation.SEQUENTIAL));
    }

    @Override
    public String name() {
        return input.name();
    }

    @Override
    public double run(Child child) {
        ProblemAttempt attempt = ProblemAttempt.of(file, input, child);
        attempt.fault().ifPresent(sentence -> {
            wrong = attempt;
            throw new SubmissionFailure(Cause.WRONG, sentence);
        });
        return attempt.reply().seconds();
    }

    @Override
    public double repeatBaseline(Child baseline) {
        if (repeated == null) {
            repeated = ProblemAttempt.Prepared.of(file, input).call();
        }
        return repeated.time(baseline);
    }

    @Override
    public Explanation explain(SubmissionFailure failure, Supplier<Child> child) {
        Reruns<ProblemCase, ProblemAttempt> reruns = new Reruns<>(
                (each, running) -> ProblemAttempt.of(file, each, running),
                each -> file.work(each.size()) < Sizes.SMALL_WORK / 10,
                child);
        ProblemAttempt first = wrong;
        if (first == null) {
            return reruns.ofCrash(input, failure, axes(), OUT_OF_BOUNDS);
        }
        Optional<CallMistake> unsteady = reruns.unsteadiness(input, first);
        if (unsteady.isPresent()) {
            return new Explanation(unsteady.map(CallMistake::diagnosis), Evidence.of(first), input.token());
        }
        ProblemAttempt smallest = Shrinker.shrink(
                input, first, axes(), candidate -> reruns.attempt(candidate).filter(attempt -> !attempt.isRight()));
        List<String> evidence = new ArrayList<>();
        if (!smallest.input().size().equals(input.size())) {
            evidence.add("The smallest failing case is " + smallest.input().name() + ". "
                    + smallest.fault().orElseThrow());
        }
        evidence.addAll(Evidence.of(smallest));
        boolean rightAlone = smallest.input().workers() > 1
                && reruns.attempt(smallest.input().on(1))
                        .filter(ProblemAttempt::isRight)
                        .isPresent();
        Optional<Diagnosis> mistake = first.difference()
                .flatMap(found -> diagnose(found, first, rightAlone))
                .or(() -> Optional.of(WRONG_WHEN_SHARED).filter(_ -> rightAlone));
        return new Explanation(mistake, evidence, smallest.input().token());
    }

    /** No step leaves the sizes that the file allows, or takes a rank's last row, which would be another failure. */
    private List<Axis<ProblemCase>> axes() {
        Stream<Axis<ProblemCase>> sizes = IntStream.range(0, file.dimensions.size())
                .mapToObj(dimension ->
                        new Axis<ProblemCase>(each -> each.size().extents().get(dimension), (each, extent) -> {
                            ProblemCase smaller = each.with(each.size().with(dimension, extent));
                            return extent < file.smallest || (smaller.hasEmptyRanks() && !each.hasEmptyRanks())
                                    ? each
                                    : smaller;
                        }));
        return Stream.concat(sizes, Stream.of(new Axis<>(ProblemCase::workers, ProblemCase::on)))
                .toList();
    }

    /** With more workers than elements, all of a tiny array can be the rest that nobody takes. */
    private static Optional<Diagnosis> diagnose(Difference found, ProblemAttempt attempt, boolean rightAlone) {
        if (found.position() == attempt.given().size()) {
            return Optional.empty();
        }
        Object given = attempt.given().get(found.position());
        if (Objects.deepEquals(given, found.expected())) {
            return Optional.of(CHANGED_INPUT);
        }
        if (!rightAlone && Objects.deepEquals(given, found.actual())) {
            return Optional.of(NOTHING_WRITTEN);
        }
        boolean untouched = IntStream.range(found.wrong().findFirst().orElseThrow(), Array.getLength(given))
                .allMatch(at -> Array.get(given, at).equals(Array.get(found.actual(), at)));
        return untouched ? Optional.of(UNWRITTEN_TAIL) : Optional.empty();
    }
}
