package assignment;

/**
 * One worker's search for the two smallest cells. Offer each cell once, in any order. Not thread-safe.
 *
 * <p>A cell's value and index share one {@code long}, its key, and {@code <} on keys is the order of the cells.
 */
final class TwoSmallest {
    /** Larger than the key of any cell. Its index is -1. */
    static final long NONE = Long.MAX_VALUE;

    private long first = NONE;
    private long second = NONE;

    static long key(float value, int index) {
        // Adding 0.0 turns -0.0 into 0.0, and floatToIntBits gives every NaN the same bits, above those of infinity.
        int bits = Float.floatToIntBits(value + 0.0f);
        // A negative float falls as its bits rise, so flip all of those but the sign.
        int ordered = bits ^ (bits >> 31 & Integer.MAX_VALUE);
        return (long) ordered << 32 | index;
    }

    static int index(long key) {
        return (int) key;
    }

    void offer(float value, int index) {
        offerKey(key(value, index));
    }

    /** Offers {@code cells[from]} to {@code cells[to - 1]}, each under its index plus {@code offset}. */
    void offerRange(float[] cells, int from, int to, int offset) {
        for (int index = from; index < to; index++) {
            offer(cells[index], offset + index);
        }
    }

    void offerKey(long key) {
        if (key < second) {
            second = Math.max(first, key);
            first = Math.min(first, key);
        }
    }

    long firstKey() {
        return first;
    }

    long secondKey() {
        return second;
    }

    /** What {@code multiply} returns. */
    int[] indices() {
        return new int[] {index(first), index(second)};
    }
}
