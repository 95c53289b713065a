package gradus.grading.matmul;

import gradus.core.matmul.Shape;
import gradus.grading.assignment.Shrinker;
import gradus.grading.assignment.Shrinker.Axis;
import gradus.grading.call.Call;
import gradus.grading.call.CallTrial;
import gradus.grading.matmul.Attempt.Fault;
import gradus.grading.sandbox.Child;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** One product. After a wrong answer it finds the smallest input that fails, and names the mistake. */
final class MatmulTrial extends CallTrial<MatmulCase, Attempt> {
    /** Square, so that a transposed matrix fits, and with whole tiles as well as a ragged edge. */
    private static final Shape TELLING = Shape.square(67);

    MatmulTrial(MatmulCase input) {
        super(input, Mistake.OUT_OF_BOUNDS.diagnosis());
    }

    @Override
    protected Call call() {
        return input.call();
    }

    @Override
    protected Attempt attempt(MatmulCase some, Child child) {
        return new Attempt(some, some.call().make(child));
    }

    @Override
    protected List<Axis<MatmulCase>> axes() {
        return List.of(
                new Axis<>(
                        in -> in.shape().m(),
                        (in, m) ->
                                in.with(new Shape(m, in.shape().n(), in.shape().k()))),
                new Axis<>(
                        in -> in.shape().n(),
                        (in, n) ->
                                in.with(new Shape(in.shape().m(), n, in.shape().k()))),
                new Axis<>(
                        in -> in.shape().k(),
                        (in, k) -> in.with(new Shape(in.shape().m(), in.shape().n(), k))),
                new Axis<>(MatmulCase::threads, MatmulCase::onThreads));
    }

    @Override
    protected Explanation explainWrong(Attempt first, Function<MatmulCase, Optional<Attempt>> rerun) {
        Function<MatmulCase, Optional<Attempt>> failing =
                other -> rerun.apply(other).filter(attempt -> attempt.fault == first.fault);
        // Whole numbers are the easiest to follow by hand. Among few cells or equal ones, one slip of a search looks
        // like another.
        Stream<MatmulCase> plainer = first.fault == Fault.PRODUCT
                ? Stream.of(input.with(InputPattern.INTEGERS))
                : Stream.of(InputPattern.FALLING, InputPattern.ENDS, InputPattern.NEIGHBOURS)
                        .map(pattern -> input.with(pattern).with(TELLING));
        Attempt subject =
                plainer.map(failing).flatMap(Optional::stream).findFirst().orElse(first);
        Optional<Mistake> mistake = switch (first.fault) {
            case PRODUCT -> productMistake(subject, failing);
            case MINIMA -> MinimaDiagnosis.of(subject);
            case NONE, INPUTS, LATE -> Optional.empty();
        };
        Attempt smallest = Shrinker.shrink(subject.input, subject, axes(), failing);
        boolean isAnother = !smallest.input.onThreads(input.threads()).equals(input);
        return explanation(mistake.map(Mistake::diagnosis), smallest.input, smallest, isAnother);
    }

    /** On random values a wrong formula cannot match by chance, as it can on the smallest case. */
    private static Optional<Mistake> productMistake(Attempt subject, Function<MatmulCase, Optional<Attempt>> failing) {
        if (subject.input.pattern() != InputPattern.INTEGERS) {
            return new WrongCells(subject).whenRightOnIntegers();
        }
        MatmulCase random = subject.input.with(InputPattern.UNIFORM);
        // A case smaller than one tile leaves all of C alone, whichever loop is at fault. So that mistake comes last.
        return Stream.of(random, random.with(TELLING))
                .flatMap(other -> failing.apply(other).map(WrongCells::new).flatMap(WrongCells::mistake).stream())
                .min(Comparator.comparing(Mistake.NOTHING_WRITTEN::equals));
    }
}
