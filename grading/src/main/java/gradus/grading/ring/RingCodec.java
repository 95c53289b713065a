package gradus.grading.ring;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import gradus.course.Exchange.Layer;
import gradus.course.Exchange.Tokens;
import java.lang.foreign.MemorySegment;
import java.util.List;

/**
 * Reads or writes the shared memory from its start, one array after another. A layer takes these requests, of which the
 * parent times dispatch and combine:
 *
 * <ul>
 *   <li>{@code load RANKS EXPERTS HIDDEN TOP-K SLOTS RINGS TOKENS...} reads each rank's tokens into new arrays.
 *   <li>{@code dispatch PHASE} answers with a {@link #fingerprint}, and each rank's count of rows.
 *   <li>{@code received} writes each rank's rows.
 *   <li>{@code results} reads as many results, which no rank could have known before.
 *   <li>{@code combine PHASE} answers with a fingerprint.
 *   <li>{@code combined} writes each rank's output.
 *   <li>{@code race} answers with the first race that watched rings saw.
 * </ul>
 *
 * A submission gets no reference to an array before the timed request that is about it.
 */
final class RingCodec {
    static final String LOAD = "load", DISPATCH = "dispatch", RECEIVED = "received";
    static final String RESULTS = "results", COMBINE = "combine", COMBINED = "combined", RACE = "race";

    /** The kinds of rings. Watched ones are strict, and see each access to their slots. */
    static final int FAST = 0, STRICT = 1, WATCHED = 2;

    /** A prime, dense enough to notice late rows, and too sparse to weigh on the clock. */
    static final int SAMPLE_STRIDE = 2039;

    private final MemorySegment memory;
    private long position;

    RingCodec(MemorySegment memory) {
        this.memory = memory;
    }

    /** A hash of cells that the submission cannot foresee. Taken on the clock, it shows that the work was done by then. */
    static String fingerprint(List<float[]> arrays, int phase) {
        long hash = 0;
        for (float[] array : arrays) {
            for (int index = phase; index < array.length; index += SAMPLE_STRIDE) {
                hash = 31 * hash + Float.floatToRawIntBits(array[index]);
            }
        }
        return Long.toString(hash);
    }

    void put(float[] values) {
        MemorySegment.copy(values, 0, next(values.length), JAVA_FLOAT, 0, values.length);
    }

    void put(Tokens tokens) {
        put(tokens.values());
        put(tokens.weights());
        MemorySegment.copy(tokens.experts(), 0, next(tokens.experts().length), JAVA_INT, 0, tokens.experts().length);
    }

    float[] floats(int count) {
        return next(count).toArray(JAVA_FLOAT);
    }

    Tokens tokens(int count, Layer layer) {
        float[] values = floats(count * layer.hidden()), weights = floats(count * layer.topK());
        return new Tokens(values, next(weights.length).toArray(JAVA_INT), weights);
    }

    private MemorySegment next(int words) {
        MemorySegment slice = memory.asSlice(position, 4L * words);
        position += slice.byteSize();
        return slice;
    }
}
