package gradus.core.matmul;

/**
 * A cell's value and row-major index in one 64-bit word, so that one atomic instruction can change both.
 *
 * <p>Compared as unsigned numbers, keys order cells by value and then by index. -0.0 equals 0.0, and NaN comes after
 * +Infinity. The GPU kernels build the same keys.
 */
public final class CellKey {
    /** Larger than the key of any cell: an empty slot. */
    public static final long NONE = -1L;

    private CellKey() {}

    public static long of(float value, int index) {
        // Adding 0.0 turns -0.0 into 0.0, and floatToIntBits gives every NaN the same positive bits.
        int bits = Float.floatToIntBits(value + 0.0f);
        // Negative floats grow as their bits shrink, so flip them all; lift the others above with the sign bit.
        int ordered = bits < 0 ? ~bits : bits | Integer.MIN_VALUE;
        return (long) ordered << 32 | index;
    }

    /** The value in a key; NaN for {@link #NONE}. */
    public static float value(long key) {
        int ordered = (int) (key >>> 32);
        return Float.intBitsToFloat(ordered < 0 ? ordered & Integer.MAX_VALUE : ~ordered);
    }

    public static int index(long key) {
        return (int) key;
    }

    public static boolean less(long key, long other) {
        return Long.compareUnsigned(key, other) < 0;
    }
}
