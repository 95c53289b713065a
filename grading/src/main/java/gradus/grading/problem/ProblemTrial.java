package gradus.grading.problem;

import gradus.grading.assignment.Shrinker;
import gradus.grading.assignment.Shrinker.Axis;
import gradus.grading.call.Call;
import gradus.grading.call.CallTrial;
import gradus.grading.call.Invocation;
import gradus.grading.sandbox.Child;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** One call on a problem file's case. After a failure it finds the smallest case that fails, and names the mistake. */
final class ProblemTrial extends CallTrial<ProblemCase, ProblemAttempt> {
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

    ProblemTrial(ProblemCase input) {
        super(input, OUT_OF_BOUNDS);
    }

    ProblemTrial sequential() {
        return new ProblemTrial(input.on(Invocation.SEQUENTIAL));
    }

    @Override
    protected Call call() {
        return ProblemAttempt.Prepared.of(input).call();
    }

    @Override
    protected ProblemAttempt attempt(ProblemCase some, Child child) {
        return ProblemAttempt.of(some, child);
    }

    @Override
    protected Explanation explainWrong(ProblemAttempt first, Function<ProblemCase, Optional<ProblemAttempt>> rerun) {
        Predicate<ProblemAttempt> isRight = attempt -> attempt.fault().isEmpty();
        ProblemAttempt last = Shrinker.shrink(
                input, first, axes(), other -> rerun.apply(other).filter(isRight.negate()));
        ProblemCase smallest = last.input();
        boolean rightAlone = smallest.workers() > 1
                && rerun.apply(smallest.on(1)).filter(isRight).isPresent();
        Optional<Diagnosis> mistake = first.difference()
                .flatMap(found -> diagnose(found, first, rightAlone))
                .or(() -> Optional.of(WRONG_WHEN_SHARED).filter(_ -> rightAlone));
        return explanation(mistake, smallest, last, !smallest.size().equals(input.size()));
    }

    /** No step leaves the sizes that the file allows, or takes a rank's last row, which would be another failure. */
    @Override
    protected List<Axis<ProblemCase>> axes() {
        List<Axis<ProblemCase>> axes = new ArrayList<>();
        IntStream.range(0, input.size().extents().size())
                .forEach(dimension ->
                        axes.add(new Axis<>(each -> each.size().extents().get(dimension), (each, extent) -> {
                            ProblemCase smaller = each.with(each.size().with(dimension, extent));
                            boolean emptied = smaller.hasEmptyRanks() && !each.hasEmptyRanks();
                            return extent < each.file().smallest || emptied ? each : smaller;
                        })));
        axes.add(new Axis<>(ProblemCase::workers, ProblemCase::on));
        return axes;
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
