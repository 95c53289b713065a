package gradus.grading.matmul;

import gradus.core.matmul.Shape;
import gradus.grading.assignment.Shrinker;
import gradus.grading.assignment.Shrinker.Axis;
import gradus.grading.assignment.Trial.Explanation;
import gradus.grading.matmul.Attempt.Part;
import gradus.grading.sandbox.Child;
import gradus.grading.sandbox.SubmissionFailure;
import gradus.grading.sandbox.SubmissionFailure.Cause;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Runs a failing submission on further inputs, to find the smallest that fails and to name the mistake. */
final class Investigation {

    private static final int REPEATS = 6;

    /** No honest product of this many operations comes near a time limit, and repeating it costs nothing. */
    private static final double SMALL_FLOPS = 1e7;

    /** Square, so that a transposed matrix fits, and with whole tiles as well as a ragged edge. */
    private static final Shape TELLING = Shape.square(67);

    private static final List<Axis<MatmulCase>> AXES = List.of(
            new Axis<>(
                    in -> in.shape().m(),
                    (in, m) -> in.with(new Shape(m, in.shape().n(), in.shape().k()))),
            new Axis<>(
                    in -> in.shape().n(),
                    (in, n) -> in.with(new Shape(in.shape().m(), n, in.shape().k()))),
            new Axis<>(
                    in -> in.shape().k(),
                    (in, k) -> in.with(new Shape(in.shape().m(), in.shape().n(), k))),
            new Axis<>(MatmulCase::threads, MatmulCase::onThreads));

    private final boolean resident;
    private final Supplier<Child> child;

    /** Once a child has had to be killed, further inputs could each cost a whole time limit. */
    private boolean abandoned;

    Investigation(boolean resident, Supplier<Child> child) {
        this.resident = resident;
        this.child = child;
    }

    Explanation ofCrash(MatmulCase input, SubmissionFailure failure) {
        if (failure.how() != Cause.THREW) {
            boolean hangs = failure.how() == Cause.TOO_SLOW && input.shape().flops() < SMALL_FLOPS;
            return new Explanation(
                    hangs ? Optional.of(Mistake.HANG.diagnosis()) : Optional.empty(), List.of(), input.token());
        }
        String type = exceptionType(failure);
        MatmulCase smallest = Shrinker.shrink(
                input,
                input,
                AXES,
                candidate -> thrownBy(candidate)
                        .filter(thrown -> exceptionType(thrown).equals(type))
                        .map(_ -> candidate));
        return new Explanation(
                type.contains("IndexOutOfBounds") ? Optional.of(Mistake.OUT_OF_BOUNDS.diagnosis()) : Optional.empty(),
                smallest.equals(input)
                        ? List.of()
                        : List.of("The smallest case that throws this is " + smallest.name() + "."),
                smallest.token());
    }

    Explanation ofWrong(Attempt first) {
        Part part = first.fault().orElseThrow().part();
        Optional<Mistake> unsteady =
                part == Part.LATE || changesLater(first) ? Optional.of(Mistake.NO_JOIN) : unsteadiness(first);
        if (unsteady.isPresent()) {
            return explanation(unsteady, first, first);
        }
        Attempt subject = plainest(first, part);
        Optional<Mistake> mistake = switch (part) {
            case PRODUCT -> productMistake(subject);
            case MINIMA -> MinimaDiagnosis.of(subject);
            case INPUTS, LATE -> Optional.empty();
        };
        return explanation(
                mistake, first, Shrinker.shrink(subject.input(), subject, AXES, candidate -> failing(candidate, part)));
    }

    /** Threads that were not waited for may not even have begun when the call returns. */
    private boolean changesLater(Attempt first) {
        try {
            return first.changesLater(child.get());
        } catch (SubmissionFailure e) {
            abandoned = true;
            return false;
        }
    }

    /** Shrinking would only mislead if the same input does not always give the same result. */
    private Optional<Mistake> unsteadiness(Attempt first) {
        int repeats = first.input().shape().flops() < SMALL_FLOPS ? REPEATS : 1;
        for (int repeat = 0; repeat < repeats; repeat++) {
            Optional<Attempt> again = attempt(first.input());
            if (again.filter(Attempt::late).isPresent()) {
                return Optional.of(Mistake.NO_JOIN);
            }
            if (again.filter(other -> !same(first, other)).isPresent()) {
                return Optional.of(Mistake.RACE);
            }
        }
        if (resident || abandoned) {
            return Optional.empty(); // A GPU is slow to start again.
        }
        child.get().close();
        return attempt(first.input()).filter(fresh -> fresh.fault().isEmpty()).map(_ -> Mistake.STATE);
    }

    /** Whole numbers are the easiest to follow by hand. Among few cells or equal ones, one slip of a search looks like another. */
    private Attempt plainest(Attempt first, Part part) {
        MatmulCase input = first.input();
        Stream<MatmulCase> plainer = part == Part.PRODUCT
                ? Stream.of(input.with(InputPattern.INTEGERS))
                : Stream.of(InputPattern.FALLING, InputPattern.ENDS, InputPattern.NEIGHBOURS)
                        .map(pattern -> input.with(pattern).with(TELLING));
        return plainer.flatMap(other -> failing(other, part).stream())
                .findFirst()
                .orElse(first);
    }

    /** On random values a wrong formula cannot match by chance, as it can on the smallest case. */
    private Optional<Mistake> productMistake(Attempt subject) {
        if (subject.input().pattern() != InputPattern.INTEGERS) {
            return ProductDiagnosis.ofRightOnIntegers(subject);
        }
        MatmulCase random = subject.input().with(InputPattern.UNIFORM);
        List<Mistake> found = Stream.of(random, random.with(TELLING))
                .flatMap(input -> failing(input, Part.PRODUCT).flatMap(ProductDiagnosis::of).stream())
                .toList();
        // A case smaller than one tile leaves all of C alone, whichever loop is at fault.
        return found.stream()
                .filter(mistake -> mistake != Mistake.NOTHING_WRITTEN)
                .findFirst()
                .or(() -> found.stream().findFirst());
    }

    private Optional<Attempt> failing(MatmulCase input, Part part) {
        return attempt(input)
                .filter(attempt ->
                        attempt.fault().filter(fault -> fault.part() == part).isPresent());
    }

    private Optional<Attempt> attempt(MatmulCase input) {
        try {
            return abandoned ? Optional.empty() : Optional.of(Attempt.of(input, resident, child.get()));
        } catch (SubmissionFailure e) {
            abandoned = e.how() != Cause.THREW;
            return Optional.empty();
        }
    }

    private Optional<SubmissionFailure> thrownBy(MatmulCase input) {
        try {
            if (!abandoned) {
                Attempt.of(input, resident, child.get());
            }
            return Optional.empty();
        } catch (SubmissionFailure e) {
            abandoned = e.how() != Cause.THREW;
            return Optional.of(e);
        }
    }

    private static boolean same(Attempt one, Attempt other) {
        return Arrays.equals(one.c().values(), other.c().values())
                && one.indices().equals(other.indices());
    }

    private static String exceptionType(SubmissionFailure failure) {
        return failure.reason().split(":", -1)[0];
    }

    private static Explanation explanation(Optional<Mistake> mistake, Attempt first, Attempt smallest) {
        List<String> evidence = new ArrayList<>();
        if (!smallest.input().onThreads(first.input().threads()).equals(first.input())) {
            evidence.add("The smallest failing case is " + smallest.input().name() + ". "
                    + smallest.fault().orElseThrow().sentence());
        }
        evidence.addAll(CellPicture.of(smallest));
        return new Explanation(
                mistake.map(Mistake::diagnosis), evidence, smallest.input().token());
    }
}
