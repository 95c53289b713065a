package gradus.grading.matmul;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import gradus.core.matmul.Matrix;
import gradus.core.matmul.Shape;
import gradus.grading.child.ChildLoop;
import gradus.harness.matmul.Poison;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The child's side of every matmul interface. The shared memory holds A, B and C in turn. A product takes three
 * requests, of which the parent times the second:
 *
 * <ul>
 *   <li>{@code prepare SHAPE THREADS RESIDENT} makes new arrays.
 *   <li>{@code run} copies A and B in, multiplies, and copies C out. So a submission sees no input before the clock
 *       starts, and nothing that it does after the clock stops is counted.
 *   <li>{@code finish} copies C out once more, and tells whether A and B are as they were.
 * </ul>
 *
 * For resident data, as on a GPU, the copies move to the first and the last request.
 */
public final class MatmulChild implements ChildLoop.Handler {
    static final String PREPARE = "prepare", RUN = "run", FINISH = "finish", INTACT = "intact";

    /** The code under test. Each product calls the three methods in order. */
    public interface Multiplier {
        /** A and B are filled only if the data is resident. C holds NaN, which a device's C must be given too. */
        void load(Shape shape, int threads, float[] a, float[] b, float[] c) throws Throwable;

        /** Waits for the product, and returns the row-major indices of its two minima; -1 for a missing second. */
        int @Nullable [] run() throws Throwable;

        /** Brings C into the array, if it is not there already. */
        default void fetch() throws Throwable {}

        /** Lets threads that the scheduler has stopped do what they would have done by now. */
        default void settle() throws Throwable {}

        /** Answers a request about how the product was run. */
        default String answer(List<String> words) {
            throw new IllegalArgumentException(words.getFirst());
        }
    }

    private final Multiplier multiplier;
    private final List<byte[]> spacers = new ArrayList<>();
    private float[] a = {}, b = {}, c = {};
    private boolean resident;

    private MatmulChild(Multiplier multiplier) {
        this.multiplier = multiplier;
    }

    public static void serve(Multiplier multiplier) throws IOException, InterruptedException {
        ChildLoop.serve(new MatmulChild(multiplier));
    }

    @Override
    public String answer(List<String> words, MemorySegment exchange) throws Throwable {
        return switch (words.getFirst()) {
            case PREPARE ->
                prepare(
                        Shape.parse(words.get(1)),
                        Integer.parseInt(words.get(2)),
                        Boolean.parseBoolean(words.get(3)),
                        exchange);
            case RUN -> run(exchange);
            case FINISH -> finish(exchange);
            default -> multiplier.answer(words);
        };
    }

    private String prepare(Shape shape, int threads, boolean onDevice, MemorySegment exchange) throws Throwable {
        resident = onDevice;
        spacers.clear();
        a = allocate(shape.m() * shape.k());
        b = allocate(shape.k() * shape.n());
        c = allocate(shape.m() * shape.n());
        Poison.fill(new Matrix(shape.m(), shape.n(), c));
        if (resident) {
            copyIn(exchange);
        }
        multiplier.load(shape, threads, a, b, c);
        return "";
    }

    /** Speed depends on where an array starts within a cache line. A new place for each call averages that out. */
    private float[] allocate(int cells) {
        spacers.add(new byte[ThreadLocalRandom.current().nextInt(4096)]);
        return new float[cells];
    }

    private String run(MemorySegment exchange) throws Throwable {
        if (!resident) {
            copyIn(exchange);
        }
        int[] minima = Objects.requireNonNullElse(multiplier.run(), new int[0]);
        String answer = Arrays.stream(minima).limit(3).mapToObj(String::valueOf).collect(Collectors.joining(" "));
        if (!resident) {
            copyOut(exchange);
        }
        return answer;
    }

    private String finish(MemorySegment exchange) throws Throwable {
        multiplier.settle();
        copyOut(exchange);
        long aBytes = 4L * a.length;
        boolean intact = exchange.asSlice(0, aBytes).mismatch(MemorySegment.ofArray(a)) < 0
                && exchange.asSlice(aBytes, 4L * b.length).mismatch(MemorySegment.ofArray(b)) < 0;
        return intact ? INTACT : "changed";
    }

    private void copyIn(MemorySegment exchange) {
        MemorySegment.copy(exchange, JAVA_FLOAT, 0, a, 0, a.length);
        MemorySegment.copy(exchange, JAVA_FLOAT, 4L * a.length, b, 0, b.length);
    }

    private void copyOut(MemorySegment exchange) throws Throwable {
        multiplier.fetch();
        MemorySegment.copy(c, 0, exchange, JAVA_FLOAT, 4L * a.length + 4L * b.length, c.length);
    }
}
