package gradus.grading.matmul;

import gradus.core.matmul.Shape;
import gradus.grading.assignment.Shrinker;
import gradus.grading.assignment.Shrinker.Axis;
import gradus.grading.assignment.Trial.Diagnosis;
import gradus.grading.assignment.Trial.Explanation;
import gradus.grading.call.CallMistake;
import gradus.grading.call.Reruns;
import gradus.grading.matmul.Attempt.Part;
import gradus.grading.sandbox.Child;
import gradus.grading.sandbox.SubmissionFailure;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Runs a failing submission on further inputs, to find the smallest that fails and to name the mistake. */
final class Investigation {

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

    private final Reruns<MatmulCase, Attempt> reruns;

    Investigation(boolean resident, Supplier<Child> child) {
        reruns = new Reruns<>(
                (input, running) -> Attempt.of(input, resident, running),
                input -> input.shape().flops() < SMALL_FLOPS,
                child);
    }

    Explanation ofCrash(MatmulCase input, SubmissionFailure failure) {
        return reruns.ofCrash(input, failure, AXES, Mistake.OUT_OF_BOUNDS.diagnosis());
    }

    Explanation ofWrong(Attempt first) {
        Part part = first.fault().orElseThrow().part();
        Optional<CallMistake> unsteady = reruns.unsteadiness(first.input(), first);
        if (unsteady.isPresent()) {
            return explanation(unsteady.map(CallMistake::diagnosis), first, first);
        }
        Attempt subject = plainest(first, part);
        Optional<Mistake> mistake = switch (part) {
            case PRODUCT -> productMistake(subject);
            case MINIMA -> MinimaDiagnosis.of(subject);
            case INPUTS, LATE -> Optional.empty();
        };
        return explanation(
                mistake.map(Mistake::diagnosis),
                first,
                Shrinker.shrink(subject.input(), subject, AXES, candidate -> failing(candidate, part)));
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
        return reruns.attempt(input)
                .filter(attempt ->
                        attempt.fault().filter(fault -> fault.part() == part).isPresent());
    }

    private static Explanation explanation(Optional<Diagnosis> mistake, Attempt first, Attempt smallest) {
        List<String> evidence = new ArrayList<>();
        if (!smallest.input().onThreads(first.input().threads()).equals(first.input())) {
            evidence.add("The smallest failing case is " + smallest.input().name() + ". "
                    + smallest.fault().orElseThrow().sentence());
        }
        evidence.addAll(CellPicture.of(smallest));
        return new Explanation(mistake, evidence, smallest.input().token());
    }
}
