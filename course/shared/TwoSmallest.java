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
    private float secondValue = Float.NaN;

    static long key(float value, int index) {
        // Adding 0.0 turns -0.0 into 0.0, and floatToIntBits gives every NaN the same bits, above those of infinity.
        int bits = Float.floatToIntBits(value + 0.0f);
        return (long) flip(bits) << 32 | index;
    }

    /** A negative float falls as its bits rise, so this flips all of those but the sign. It is its own inverse. */
    private static int flip(int bits) {
        return bits < 0 ? bits ^ Integer.MAX_VALUE : bits;
    }

    static int index(long key) {
        return (int) key;
    }

    /** Offers {@code cells[from]} to {@code cells[to - 1]}, each under its index plus {@code offset}. */
    void offerRange(float[] cells, int from, int to, int offset) {
        for (int index = from; index < to; index++) {
            if (cells[index] > secondValue) {
                continue; // Nearly every cell leaves here. A NaN on either side goes on to the exact comparison.
            }
            offerKey(key(cells[index], offset + index));
        }
    }

    void offerKey(long key) {
        if (key < second) {
            second = Math.max(first, key);
            first = Math.min(first, key);
            secondValue = Float.intBitsToFloat(flip((int) (second >> 32)));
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
