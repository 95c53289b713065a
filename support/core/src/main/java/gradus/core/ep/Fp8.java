package gradus.core.ep;

/**
 * FP8 E4M3: a sign, 4 bits of exponent (bias 7) and 3 of mantissa, with no infinity. Its range is so small that every
 * {@link #GROUP} channels share a scale, which brings their largest magnitude to {@link #MAX}.
 */
public final class Fp8 {
    public static final int GROUP = 128;
    public static final float MAX = 448;

    /** Every NaN narrows to this code; 0xFF decodes as NaN too. */
    public static final byte NAN = 0x7F;

    private static final int MIN_EXPONENT = -6;

    /** A floor under a group's largest magnitude, so that a group of zeros has a finite multiplier. */
    private static final float MIN_MAGNITUDE = 1e-4f;

    private Fp8() {}

    /** Rounds to the nearest value, a tie to the even one, and saturates at {@link #MAX}. */
    public static byte encode(float value) {
        if (Float.isNaN(value)) {
            return NAN;
        }
        float magnitude = Math.min(Math.abs(value), MAX);
        int exponent = Math.max(Math.getExponent(magnitude), MIN_EXPONENT);
        // 8 to 16 for a normal value, so the hidden bit, and a carry out of the mantissa, add to the exponent field.
        int eighths = (int) Math.rint(magnitude * powerOfTwo(3 - exponent));
        int sign = Float.floatToRawIntBits(value) >>> 31;
        return (byte) ((sign << 7) | (((exponent - MIN_EXPONENT) << 3) + eighths));
    }

    public static float decode(byte code) {
        if ((code & 0x7F) == NAN) {
            return Float.NaN;
        }
        int field = (code >> 3) & 15, mantissa = code & 7;
        float magnitude = field == 0 ? mantissa * powerOfTwo(-9) : (8 + mantissa) * powerOfTwo(field - 10);
        return code < 0 ? -magnitude : magnitude;
    }

    /** What a group's codes are multiplied by to decode them. It is infinite if the group holds an infinity. */
    public static float scale(float largestMagnitude, RowFormat format) {
        float scale = floored(largestMagnitude) * (1 / MAX);
        if (format == RowFormat.FP8) {
            return scale;
        }
        // Any mantissa but zero carries into the exponent: the next power of two.
        return Float.intBitsToFloat((Float.floatToRawIntBits(scale) + 0x007FFFFF) & 0x7F800000);
    }

    /** What a group's values are multiplied by before they are encoded. */
    public static float multiplier(float largestMagnitude, RowFormat format) {
        return format == RowFormat.FP8 ? MAX / floored(largestMagnitude) : 1 / scale(largestMagnitude, format);
    }

    /** Magnitudes order as their bits do, and one integer instruction is faster than a maximum of floats. */
    private static float floored(float magnitude) {
        return Float.intBitsToFloat(
                Math.max(Float.floatToRawIntBits(magnitude), Float.floatToRawIntBits(MIN_MAGNITUDE)));
    }

    private static float powerOfTwo(int exponent) {
        return Float.intBitsToFloat((exponent + 127) << 23);
    }
}
