package gradus.grading.call;

import gradus.grading.assignment.Shrinker;
import gradus.grading.assignment.Shrinker.Axis;
import gradus.grading.assignment.Trial;
import gradus.grading.assignment.Trial.Diagnosis;
import gradus.grading.sandbox.Child;
import gradus.grading.sandbox.SubmissionFailure;
import gradus.grading.sandbox.SubmissionFailure.Cause;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Runs a failing submission on further cases, to find the smallest that fails and to see whether the failure is steady.
 *
 * @param <C> a case
 * @param <A> what a child made of one
 */
public final class Reruns<C extends Reruns.Case, A extends Reruns.Judged<A>> {
    private static final int REPEATS = 6;

    /** All that it takes to make one call again. */
    public interface Case {
        String name();

        /** What a replay command takes. */
        String token();
    }

    /** A call, its reply and the verdict. */
    public interface Judged<A> {
        Call call();

        Call.Reply reply();

        boolean isRight();

        boolean agreesWith(A other);
    }

    private final BiFunction<C, Child, A> run;
    private final Predicate<C> isSmall;
    private final Supplier<Child> child;

    /** Once a child has had to be killed, further cases could each cost a whole time limit. */
    private boolean abandoned;

    /** @param isSmall whether no honest program comes near a time limit on the case, and repeating it costs nothing */
    public Reruns(BiFunction<C, Child, A> run, Predicate<C> isSmall, Supplier<Child> child) {
        this.run = run;
        this.isSmall = isSmall;
        this.child = child;
    }

    /** Empty if the call gave no answer. */
    public Optional<A> attempt(C input) {
        try {
            return abandoned ? Optional.empty() : Optional.of(run.apply(input, child.get()));
        } catch (SubmissionFailure e) {
            abandoned = e.how() != Cause.THREW;
            return Optional.empty();
        }
    }

    /** For a call that gave no answer. {@code outOfBounds} has the problem's own words for a bad index. */
    public Trial.Explanation ofCrash(C input, SubmissionFailure failure, List<Axis<C>> axes, Diagnosis outOfBounds) {
        if (failure.how() != Cause.THREW) {
            boolean hangs = failure.how() == Cause.TOO_SLOW && isSmall.test(input);
            return new Trial.Explanation(
                    hangs ? Optional.of(CallMistake.HANG.diagnosis()) : Optional.empty(), List.of(), input.token());
        }
        String type = exceptionType(failure);
        C smallest = Shrinker.shrink(
                input,
                input,
                axes,
                candidate -> thrownBy(candidate)
                        .filter(thrown -> exceptionType(thrown).equals(type))
                        .map(_ -> candidate));
        return new Trial.Explanation(
                type.contains("IndexOutOfBounds") ? Optional.of(outOfBounds) : Optional.empty(),
                smallest.equals(input)
                        ? List.of()
                        : List.of("The smallest case that throws this is " + smallest.name() + "."),
                smallest.token());
    }

    /** Why the wrong answer, which must be the child's latest, does not repeat. Shrinking would then only mislead. */
    public Optional<CallMistake> unsteadiness(C input, A first) {
        if (first.reply().late() || changesLater(first)) {
            return Optional.of(CallMistake.NO_JOIN);
        }
        for (int repeat = 0; repeat < (isSmall.test(input) ? REPEATS : 1); repeat++) {
            Optional<A> again = attempt(input);
            if (again.filter(other -> other.reply().late()).isPresent()) {
                return Optional.of(CallMistake.NO_JOIN);
            }
            if (again.filter(other -> !first.agreesWith(other)).isPresent()) {
                return Optional.of(CallMistake.RACE);
            }
        }
        if (first.call().copies() == Copies.DEVICE || abandoned) {
            return Optional.empty(); // A GPU is slow to start again.
        }
        child.get().close();
        return attempt(input).filter(Judged::isRight).map(_ -> CallMistake.STATE);
    }

    /** Threads that were not waited for may not even have begun when the call returns. */
    private boolean changesLater(A first) {
        try {
            return first.call().changesLater(first.reply(), child.get());
        } catch (SubmissionFailure e) {
            abandoned = true;
            return false;
        }
    }

    private Optional<SubmissionFailure> thrownBy(C input) {
        try {
            if (!abandoned) {
                var _ = run.apply(input, child.get());
            }
            return Optional.empty();
        } catch (SubmissionFailure e) {
            abandoned = e.how() != Cause.THREW;
            return Optional.of(e);
        }
    }

    private static String exceptionType(SubmissionFailure failure) {
        return failure.reason().split(":", -1)[0];
    }
}
