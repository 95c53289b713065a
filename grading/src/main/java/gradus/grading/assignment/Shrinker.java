package gradus.grading.assignment;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;

/** Looks for the smallest case that still fails. */
public final class Shrinker {
    private static final Duration LIMIT = Duration.ofMillis(1500);

    /** One size of a case, such as its rows or its threads. A size that the case cannot have leaves it as it is. */
    public record Axis<C>(ToIntFunction<C> size, BiFunction<C, Integer, C> resized) {
        /** Faults come at tile edges, so it tries sizes near those. */
        List<C> smaller(C input) {
            IntStream powers = IntStream.range(4, 30).flatMap(bit -> IntStream.of(1 << bit, (1 << bit) + 1));
            return IntStream.concat(IntStream.rangeClosed(1, 9), powers)
                    .filter(lower -> lower < size.applyAsInt(input))
                    .mapToObj(lower -> resized.apply(input, lower))
                    .filter(candidate -> !candidate.equals(input))
                    .toList();
        }
    }

    private Shrinker() {}

    /** Follows one axis at a time, as far as the failure stays. It takes the first case's, and returns the last's. */
    public static <C, F> F shrink(C smallest, F found, List<Axis<C>> axes, Function<C, Optional<F>> fails) {
        long deadline = System.nanoTime() + LIMIT.toNanos();
        for (C before = null; !smallest.equals(before); ) {
            before = smallest;
            for (Axis<C> axis : axes) {
                for (C candidate : axis.smaller(smallest)) {
                    Optional<F> failure = System.nanoTime() - deadline < 0 ? fails.apply(candidate) : Optional.empty();
                    if (failure.isPresent()) {
                        smallest = candidate;
                        found = failure.get();
                        break;
                    }
                }
            }
        }
        return found;
    }
}
