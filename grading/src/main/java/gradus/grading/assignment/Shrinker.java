package gradus.grading.assignment;

import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;

/** Looks for the smallest case that still fails. */
public final class Shrinker {
    private static final Duration LIMIT = Duration.ofMillis(1500);

    /** One size of a case, such as its rows or its threads. A size that the case cannot have leaves it as it is. */
    public record Axis<C>(ToIntFunction<C> size, BiFunction<C, Integer, C> resized) {}

    private Shrinker() {}

    /**
     * Lowers one size at a time, as far as the failure stays. Faults come at tile edges, so it tries sizes near those.
     *
     * @param found the failure of the first case
     * @return the failure of the smallest
     */
    public static <C, F> F shrink(C start, F found, List<Axis<C>> axes, Function<C, Optional<F>> fails) {
        long deadline = System.nanoTime() + LIMIT.toNanos();
        C smallest = start;
        C before;
        do {
            before = smallest;
            for (Axis<C> axis : axes) {
                for (int size : sizesBelow(axis.size.applyAsInt(smallest))) {
                    C candidate = axis.resized.apply(smallest, size);
                    Optional<F> failure = System.nanoTime() - deadline < 0 && !Objects.equals(candidate, smallest)
                            ? fails.apply(candidate)
                            : Optional.empty();
                    if (failure.isPresent()) {
                        smallest = candidate;
                        found = failure.get();
                        break;
                    }
                }
            }
        } while (!Objects.equals(smallest, before));
        return found;
    }

    private static int[] sizesBelow(int size) {
        IntStream powers = IntStream.range(4, 30).flatMap(bit -> IntStream.of(1 << bit, (1 << bit) + 1));
        return IntStream.concat(IntStream.rangeClosed(1, 9), powers)
                .filter(smaller -> smaller < size)
                .toArray();
    }
}
