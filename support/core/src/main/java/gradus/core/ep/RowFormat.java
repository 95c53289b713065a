package gradus.core.ep;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;

/**
 * How a token's row lies in memory, little-endian. An FP8 row is its codes, padded to a multiple of 4 bytes, and then
 * one scale for each group of 128 channels, so a row travels as one run of bytes. The last group may be partial.
 */
public enum RowFormat {
    /** Two bytes a channel. */
    BF16,
    /** One byte a channel, with float32 scales. */
    FP8,
    /** As {@link #FP8}, with each scale rounded up to a power of two. */
    FP8_ROUNDED,
    /** As {@link #FP8_ROUNDED}, with only a scale's exponent byte stored. */
    FP8_UE8M0;

    static final ValueLayout.OfFloat SCALE = ValueLayout.JAVA_FLOAT_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);

    /** The bytes in one row, scales included. */
    public long rowBytes(int hidden) {
        long groups = Math.ceilDiv(hidden, Fp8.GROUP);
        return switch (this) {
            case BF16 -> 2L * hidden;
            case FP8, FP8_ROUNDED -> scalesOffset(hidden) + 4 * groups;
            case FP8_UE8M0 -> scalesOffset(hidden) + groups;
        };
    }

    /** The distance between rows that gives each its own cache lines. */
    public long pitch(int hidden) {
        return Math.ceilDiv(rowBytes(hidden), 64) * 64;
    }

    /** Stores a group's scale among the scales of an FP8 row, which begin at {@code scales}. */
    public void writeScale(MemorySegment memory, long scales, int group, float scale) {
        if (this == FP8_UE8M0) {
            memory.set(ValueLayout.JAVA_BYTE, scales + group, (byte) (Float.floatToRawIntBits(scale) >>> 23));
        } else {
            memory.set(SCALE, scales + 4L * group, scale);
        }
    }

    /** Where the scales begin in an FP8 row. */
    public static long scalesOffset(int hidden) {
        return Math.ceilDiv(hidden, 4) * 4L;
    }
}
