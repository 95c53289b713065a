package assignment;

/**
 * One worker's search for the two smallest cells. Offer each cell once, in any order. Not thread-safe.
 *
 * <p>A cell's value and index share one {@code long}, its key, and {@code <} on keys is the order of the cells.
 */
final class TwoSmallest {
    /** Larger than the key of any cell. Its index is -1. */
    static final long NONE = Long.MAX_VALUE;

    /** The GPUs of part 6 make the same keys, so leave this as it is. */
    static long key(float value, int index) {
        // Adding 0.0 turns -0.0 into 0.0, and floatToIntBits gives every NaN the same bits, above those of infinity.
        int bits = Float.floatToIntBits(value + 0.0f);
        // A negative float falls as its bits rise, so all of those but the sign are flipped.
        return (long) (bits < 0 ? bits ^ Integer.MAX_VALUE : bits) << 32 | index;
    }

    static int index(long key) {
        return (int) key;
    }

    /** Offers {@code cells[from]} to {@code cells[to - 1]}, each under its index plus {@code offset}. */
    void offerRange(float[] cells, int from, int to, int offset) {
        // TODO
    }

    void offerKey(long key) {
        // TODO: keep the two smallest keys.
    }

    /** The smallest key that was offered, or {@link #NONE}. */
    long firstKey() {
        return NONE; // TODO
    }

    long secondKey() {
        return NONE; // TODO
    }

    /** What {@code multiply} returns. */
    int[] indices() {
        return new int[] {index(firstKey()), index(secondKey())};
    }
}
