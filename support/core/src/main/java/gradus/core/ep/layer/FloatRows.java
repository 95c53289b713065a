package gradus.core.ep.layer;

import gradus.core.ep.Bf16;
import gradus.core.ep.Rows;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;

/** Whole BF16 rows to and from arrays of floats. */
public final class FloatRows {
    private static final ValueLayout.OfShort CODE = ValueLayout.JAVA_SHORT_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);

    private FloatRows() {}

    static void read(Rows from, int row, float[] into, int offset) {
        short[] codes = new short[from.hidden()];
        MemorySegment.copy(from.memory(), CODE, from.offset(row), codes, 0, codes.length);
        for (int i = 0; i < codes.length; i++) {
            into[offset + i] = Bf16.decode(codes[i]);
        }
    }

    public static void write(float[] from, int offset, Rows into, int row) {
        short[] codes = new short[into.hidden()];
        for (int i = 0; i < codes.length; i++) {
            codes[i] = Bf16.encode(from[offset + i]);
        }
        MemorySegment.copy(codes, 0, into.memory(), CODE, into.offset(row), codes.length);
    }
}
