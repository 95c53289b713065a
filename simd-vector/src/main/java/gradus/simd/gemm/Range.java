package gradus.simd.gemm;

import gradus.core.Ints;
import java.util.Iterator;

/** {@code size} rows, columns or steps along k, from {@code start} on. */
public record Range(int start, int size) {

    public static Range upTo(int size) {
        return new Range(0, size);
    }

    public int end() {
        return start + size;
    }

    /** The pieces of this length, in order. The last may be shorter, and an empty range has one empty piece. */
    public Iterable<Range> cut(int length) {
        return () -> new Iterator<>() {
            private int next;

            @Override
            public boolean hasNext() {
                return next < pieces(length);
            }

            @Override
            public Range next() {
                return piece(next++, length);
            }
        };
    }

    public int pieces(int length) {
        return Math.max(1, Math.ceilDiv(size, length));
    }

    public Range piece(int number, int length) {
        return new Range(start + number * length, Math.min(length, size - number * length));
    }

    /** One of {@code parts} shares that are as equal as whole pieces of length {@code unit} allow. */
    public Range share(int part, int parts, int unit) {
        int units = Math.ceilDiv(size, unit);
        int from = (int) Math.min(size, (long) unit * Ints.shareStart(units, parts, part));
        int to = (int) Math.min(size, (long) unit * Ints.shareStart(units, parts, part + 1));
        return new Range(start + from, to - from);
    }
}
