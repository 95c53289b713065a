package gradus.core.ep;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;

/** BF16: the upper half of a float32, with its whole range and 8 bits of its precision. */
public final class Bf16 {
    /** Every NaN narrows to this one, as it does on a GPU, so that results can be compared bit for bit. */
    public static final short NAN = 0x7FFF;

    static final ValueLayout.OfShort LAYOUT = ValueLayout.JAVA_SHORT_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);

    private Bf16() {}

    /** Rounds to the nearest value; a tie goes to the even one. */
    public static short encode(float value) {
        if (Float.isNaN(value)) {
            return NAN;
        }
        int bits = Float.floatToRawIntBits(value);
        int odd = (bits >>> 16) & 1;
        return (short) ((bits + 0x7FFF + odd) >>> 16);
    }

    public static float decode(short code) {
        return Float.intBitsToFloat(code << 16);
    }

    static float read(MemorySegment memory, long row, int channel) {
        return decode(memory.get(LAYOUT, row + 2L * channel));
    }

    static void write(MemorySegment memory, long row, int channel, float value) {
        memory.set(LAYOUT, row + 2L * channel, encode(value));
    }
}
