package gradus.grading.call;

import gradus.grading.assignment.Shrinker;
import gradus.grading.assignment.Shrinker.Axis;
import gradus.grading.assignment.Trial;
import gradus.grading.sandbox.Child;
import gradus.grading.sandbox.SubmissionFailure;
import gradus.grading.sandbox.SubmissionFailure.Cause;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A trial that is one {@link Call}. After a failure it runs further cases, to see whether the failure is steady and to
 * find the smallest case that fails.
 *
 * @param <C> a case
 * @param <A> what a child made of one
 */
public abstract class CallTrial<C extends CallTrial.Case, A extends CallTrial.Judged<A>> implements Trial {
    private static final int REPEATS = 6;

    // The mistakes that show in the same way in any problem.
    private static final Diagnosis RACE = new Diagnosis(
            "race",
            "a race. The same input gives different results from one call to the next. Look for a variable that threads"
                    + " share, or for a test and an update that are two steps where they must be one atomic step.");
    private static final Diagnosis NO_JOIN =
            new Diagnosis("no-join", "the method returns while its threads still work. Wait for them all first.");
    private static final Diagnosis STATE = new Diagnosis(
            "state",
            "something is kept from an earlier call, perhaps in a static field. In a new process this case passes.");
    private static final Diagnosis HANG = new Diagnosis(
            "hang",
            "an endless loop or a deadlock, since this case is tiny. Look for a step of zero, or a wait for a worker that"
                    + " has nothing to do.");

    /** All that it takes to make one call again. */
    public interface Case {
        String name();

        /** What a replay command takes. */
        String token();

        /** Whether no honest program comes near a time limit on it, and repeating it costs nothing. */
        boolean isSmall();
    }

    /** A reply and the verdict on it. */
    public interface Judged<A> {
        Call.Reply reply();

        /** Empty if it is right. */
        Optional<SubmissionFailure> failure();

        boolean agreesWith(A other);

        /** Shows what is wrong, within 80 columns. */
        List<String> evidence();
    }

    protected final C input;
    private final Diagnosis outOfBounds;

    /** Kept because a race may never show again. */
    private @Nullable A wrong;

    private @Nullable Call repeated;

    /** Once a child has had to be killed, further cases could each cost a whole time limit. */
    private boolean abandoned;

    /** The exception that the latest further case threw, if any. */
    private String thrown = "";

    /** @param outOfBounds the problem's own words for a bad index */
    protected CallTrial(C input, Diagnosis outOfBounds) {
        this.input = input;
        this.outOfBounds = outOfBounds;
    }

    protected abstract Call call();

    protected abstract A attempt(C some, Child child);

    protected abstract List<Axis<C>> axes();

    /** For a wrong answer that repeats. {@code rerun} tries another case, and gives nothing if there was no answer. */
    protected abstract Explanation explainWrong(A first, Function<C, Optional<A>> rerun);

    @Override
    public String name() {
        return input.name();
    }

    @Override
    public double run(Child child) {
        A attempt = attempt(input, child);
        attempt.failure().ifPresent(failure -> {
            wrong = attempt;
            throw failure;
        });
        return attempt.reply().seconds();
    }

    @Override
    public double repeatBaseline(Child baseline) {
        repeated = Objects.requireNonNullElseGet(repeated, this::call);
        return repeated.time(baseline);
    }

    @Override
    public Explanation explain(SubmissionFailure failure, Supplier<Child> child) {
        abandoned = false;
        A first = wrong;
        if (first == null) {
            return explainCrash(failure, child);
        }
        Optional<Diagnosis> unsteady = unsteadiness(first, child);
        return unsteady.isPresent()
                ? new Explanation(unsteady, first.evidence(), input.token())
                : explainWrong(first, other -> rerun(other, child));
    }

    /** Shows the attempt on the smallest failing case, which it names if that is another than this trial's. */
    protected Explanation explanation(Optional<Diagnosis> mistake, C smallest, A attempt, boolean isAnother) {
        List<String> evidence = new ArrayList<>(attempt.evidence());
        if (isAnother) {
            String reason = attempt.failure().orElseThrow().reason();
            evidence.addFirst("The smallest failing case is " + smallest.name() + ". " + reason);
        }
        return new Explanation(mistake, evidence, smallest.token());
    }

    private Explanation explainCrash(SubmissionFailure failure, Supplier<Child> child) {
        if (failure.how() != Cause.THREW) {
            boolean hangs = failure.how() == Cause.TOO_SLOW && input.isSmall();
            return new Explanation(Optional.of(HANG).filter(_ -> hangs), List.of(), input.token());
        }
        String type = exceptionType(failure);
        Predicate<C> throwsIt = other -> rerun(other, child).isEmpty() && thrown.equals(type);
        C smallest = Shrinker.shrink(
                input, input, axes(), other -> Optional.of(other).filter(throwsIt));
        return new Explanation(
                Optional.of(outOfBounds).filter(_ -> type.contains("IndexOutOfBounds")),
                smallest.equals(input)
                        ? List.of()
                        : List.of("The smallest case that throws this is " + smallest.name() + "."),
                smallest.token());
    }

    /** Why the wrong answer, which must be the child's latest, does not repeat. Shrinking would then only mislead. */
    private Optional<Diagnosis> unsteadiness(A first, Supplier<Child> child) {
        Call.Reply reply = first.reply();
        try {
            // Threads that were not waited for may not even have begun when the call returns.
            if (reply.late() || reply.call().changesLater(reply, child.get())) {
                return Optional.of(NO_JOIN);
            }
        } catch (SubmissionFailure e) {
            abandoned = true;
        }
        for (int repeat = 0; repeat < (input.isSmall() ? REPEATS : 1); repeat++) {
            A again = rerun(input, child).orElse(null);
            if (again != null && (again.reply().late() || !first.agreesWith(again))) {
                return Optional.of(again.reply().late() ? NO_JOIN : RACE);
            }
        }
        if (reply.call().copies() == Copies.DEVICE || abandoned) {
            return Optional.empty(); // A GPU is slow to start again.
        }
        child.get().close();
        return rerun(input, child).filter(fresh -> fresh.failure().isEmpty()).map(_ -> STATE);
    }

    private Optional<A> rerun(C other, Supplier<Child> child) {
        thrown = "";
        try {
            return abandoned ? Optional.empty() : Optional.of(attempt(other, child.get()));
        } catch (SubmissionFailure e) {
            abandoned = e.how() != Cause.THREW;
            thrown = exceptionType(e);
            return Optional.empty();
        }
    }

    private static String exceptionType(SubmissionFailure failure) {
        return failure.reason().split(":", -1)[0];
    }
}
