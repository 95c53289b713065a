package gradus.epcomm;

import gradus.core.ep.RowSum;
import gradus.core.ep.Rows;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** A data path. It moves equal runs of bytes along a {@link Route}, and knows nothing of what they mean. */
sealed interface Mover extends AutoCloseable permits DirectPath, RingPath {

    /** The memory that a path provides, since only it knows whether peers must be able to reach it. */
    enum Area {
        LABELS,
        RECEIVED,
        RESULTS
    }

    /** Runs of {@code bytes} bytes, {@code pitch} apart. */
    record Lines(MemorySegment memory, long pitch, long bytes) {
        static Lines of(Rows rows) {
            return new Lines(rows.memory(), rows.pitch(), rows.rowBytes());
        }

        long at(int line) {
            return line * pitch;
        }
    }

    /**
     * Sums what comes back. Tokens come in order, and a token's lines by ascending rank; they stay valid until its end.
     */
    interface Reducer {
        default void begin(int token) {}

        void add(int token, MemorySegment memory, long offset);

        default void end(int token) {}
    }

    /** Sums BF16 rows, biases first. */
    record RowReducer(RowSum sum, Rows out, List<Rows> biases) implements Reducer {
        @Override
        public void begin(int token) {
            for (Rows bias : biases) {
                sum.add(bias, token, 1);
            }
        }

        @Override
        public void add(int token, MemorySegment memory, long offset) {
            sum.add(memory, offset, 1);
        }

        @Override
        public void end(int token) {
            sum.writeTo(out, token);
        }
    }

    MemorySegment area(Area area, long bytes);

    /**
     * Sends each token's line out, and fills {@code into}, which is an area. The ranks must have just met in an
     * exchange.
     */
    void scatter(Route route, Lines from, Lines into);

    /**
     * Returns each arrival's line to its source, and reduces those that return here.
     *
     * @param subject what the ranks must agree on, as in {@link SignalExchange#post}
     * @param staging an area that may be overwritten
     */
    void gather(Route route, Lines from, Reducer reducer, Phase phase, long subject, Area staging);

    @Override
    void close();
}
