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
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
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
                side(Shape::m, (shape, m) -> new Shape(m, shape.n(), shape.k())),
                side(Shape::n, (shape, n) -> new Shape(shape.m(), n, shape.k())),
                side(Shape::k, (shape, k) -> new Shape(shape.m(), shape.n(), k)),
                new Axis<>(MatmulCase::threads, MatmulCase::onThreads));
    }

    private static Axis<MatmulCase> side(ToIntFunction<Shape> size, BiFunction<Shape, Integer, Shape> resized) {
        return new Axis<>(in -> size.applyAsInt(in.shape()), (in, less) -> in.with(resized.apply(in.shape(), less)));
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
            case MINIMA -> minimaMistake(subject);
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

    /** From how the answer differs from the right one, for a C that is right. */
    private static Optional<Mistake> minimaMistake(Attempt attempt) {
        float[] c = attempt.c.values();
        List<Integer> right = attempt.rightIndices();
        List<Integer> given = attempt.indices;
        if (right.size() < 2 || given.size() != 2) {
            return Optional.empty();
        }
        boolean inC = given.stream().allMatch(index -> index >= 0 && index < c.length);
        boolean firstIsRight = given.getFirst().equals(right.getFirst());
        if (inC && given.getFirst().equals(given.getLast())) {
            return firstIsRight ? Optional.of(Mistake.SAME_TWICE) : Optional.empty();
        }
        if (inC && IntStream.of(0, 1).allMatch(place -> c[given.get(place)] == c[right.get(place)])) {
            return Optional.of(Mistake.TIE);
        }
        if (IntStream.range(0, c.length).anyMatch(index -> !Float.isFinite(c[index]))) {
            return Optional.of(Mistake.NAN_ORDER);
        }
        if (given.equals(right.reversed())) {
            return Optional.of(Mistake.SWAPPED);
        }
        if (firstIsRight) {
            return Optional.of(Mistake.LOST_SECOND);
        }
        float first = inC ? c[given.getFirst()] : 0;
        boolean nearestToZero =
                first < 0 && IntStream.range(0, c.length).noneMatch(index -> c[index] < 0 && c[index] > first);
        return nearestToZero ? Optional.of(Mistake.NEGATIVE_BITS) : Optional.empty();
    }
}
