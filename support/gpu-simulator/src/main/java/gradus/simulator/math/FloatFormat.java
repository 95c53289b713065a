package gradus.simulator.math;

import gradus.simulator.ptx.PtxType;

/** The floating-point formats. Instructions work in doubles, which hold any of them exactly, and then round once. */
public enum FloatFormat {
    F16(10, 15),
    BF16(7, 127),
    TF32(10, 127),
    F32(23, 127),
    F64(52, 1023);

    private final int fractionBits;
    private final int maxExponent;

    FloatFormat(int fractionBits, int maxExponent) {
        this.fractionBits = fractionBits;
        this.maxExponent = maxExponent;
    }

    /** The format of a type, or of each half of a pair such as {@code f16x2}. */
    public static FloatFormat of(PtxType type) {
        return valueOf(type.name().replace("X2", ""));
    }

    public double value(long bits) {
        return switch (this) {
            case F16 -> Float.float16ToFloat((short) bits);
            case BF16 -> Float.intBitsToFloat((int) bits << 16);
            case TF32 -> Float.intBitsToFloat((int) bits & 0xffffe000);
            case F32 -> Float.intBitsToFloat((int) bits);
            case F64 -> Double.longBitsToDouble(bits);
        };
    }

    public long truncated(double x) {
        return bits(x, Rounding.TOWARD_ZERO);
    }

    /** As on the GPU, every NaN narrower than a double becomes the same one. */
    long bits(double x, Rounding rounding) {
        if (this == F64) {
            return Double.doubleToRawLongBits(x);
        } else if (Double.isNaN(x)) {
            return this == F16 || this == BF16 ? 0x7fff : 0x7fffffff;
        }
        float rounded = (float) (this == F32 && rounding == Rounding.NEAREST_EVEN ? x : round(x, rounding));
        return switch (this) {
            case F16 -> Short.toUnsignedLong(Float.floatToFloat16(rounded));
            case BF16 -> Float.floatToRawIntBits(rounded) >>> 16;
            default -> Integer.toUnsignedLong(Float.floatToRawIntBits(rounded));
        };
    }

    /**
     * Rounds a result that is known as its nearest double and the sign of what that left out. On the way to a narrower
     * format an inexact double is first made odd, so that rounding twice gives what rounding once would.
     */
    long bits(double nearest, double error, Rounding rounding) {
        if (this == F64) {
            return bits(rounding.fromNearest(nearest, error), rounding);
        }
        boolean nudge = (error > 0 || error < 0) && Double.doubleToRawLongBits(nearest) % 2 == 0;
        return bits(nudge ? Math.nextAfter(nearest, error * Double.POSITIVE_INFINITY) : nearest, rounding);
    }

    /** What {@code .ftz} does: subnormal values become zero. */
    double flushed(double x) {
        return Math.getExponent(x) < 1 - maxExponent ? Math.copySign(0, x) : x;
    }

    double largest() {
        return Math.scalb(2 - Math.scalb(1.0, -fractionBits), maxExponent);
    }

    private double round(double x, Rounding rounding) {
        if (Double.isInfinite(x)) {
            return x;
        }
        int lastBit = Math.max(Math.getExponent(x), 1 - maxExponent) - fractionBits;
        double rounded = Math.scalb(rounding.toInteger(Math.scalb(x, -lastBit)), lastBit);
        return Math.abs(rounded) <= largest()
                ? rounded
                : Math.copySign(rounding.truncates(x) ? largest() : Double.POSITIVE_INFINITY, x);
    }
}
