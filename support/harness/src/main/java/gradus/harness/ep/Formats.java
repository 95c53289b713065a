package gradus.harness.ep;

import gradus.core.ep.RowFormat;
import gradus.core.ep.Rows;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * BF16 and FP8 from their definitions, by arithmetic and search, so that no slip in the rungs' bit tricks is shared.
 */
final class Formats {
    static final int GROUP = 128;

    private static final float FP8_MAX = 448;
    private static final ValueLayout.OfShort CODE = ValueLayout.JAVA_SHORT_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);

    /** E4M3's magnitudes by code. The one code after them is NaN. */
    private static final double[] FP8 = IntStream.range(0, 127)
            .mapToDouble(code -> code < 8 ? Math.scalb(code / 8.0, -6) : Math.scalb(1 + code % 8 / 8.0, code / 8 - 7))
            .toArray();

    private Formats() {}

    /** To the nearest multiple of BF16's spacing there, which is 2^16 times float32's; a tie goes to the even one. */
    static float roundToBf16(float value) {
        double spacing = Math.ulp(value) * 65536.0;
        return Float.isFinite(value) ? (float) (Math.rint(value / spacing) * spacing) : value;
    }

    /** Some channels of a row, decoded. {@code first} begins a group. */
    static float[] read(Rows rows, int row, int first, int count) {
        float[] values = new float[count];
        long start = rows.offset(row);
        for (int i = 0; i < count; i++) {
            if (rows.format() == RowFormat.BF16) {
                values[i] = Float.intBitsToFloat(rows.memory().get(CODE, start + 2L * (first + i)) << 16);
            } else {
                int code = rows.memory().get(ValueLayout.JAVA_BYTE, start + first + i), index = code & 127;
                float magnitude = index < FP8.length ? (float) FP8[index] : Float.NaN;
                values[i] = (code < 0 ? -magnitude : magnitude) * rows.scale(row, (first + i) / GROUP);
            }
        }
        return values;
    }

    /** Replaces values, from the start of a group on, by what they decode to after a cast to this format. */
    static float[] throughFormat(float[] values, RowFormat format) {
        for (int first = 0; format != RowFormat.BF16 && first < values.length; first += GROUP) {
            int end = Math.min(first + GROUP, values.length);
            float largest = 1e-4f;
            for (int i = first; i < end; i++) {
                largest = Float.isNaN(values[i]) ? largest : Math.max(largest, Math.abs(values[i]));
            }
            float scale = largest * (1 / FP8_MAX), multiplier = FP8_MAX / largest;
            if (format != RowFormat.FP8) {
                float below = Math.scalb(1f, Math.getExponent(scale));
                scale = below < scale ? 2 * below : scale;
                multiplier = 1 / scale;
            }
            for (int i = first; i < end; i++) {
                values[i] = roundToFp8(values[i] * multiplier) * scale;
            }
        }
        return values;
    }

    private static float roundToFp8(float value) {
        if (Float.isNaN(value)) {
            return value;
        }
        double magnitude = Math.min(Math.abs(value), FP8_MAX);
        int code = Arrays.binarySearch(FP8, magnitude);
        if (code < 0) {
            int above = -code - 1;
            double middle = (FP8[above - 1] + FP8[above]) / 2;
            code = magnitude > middle || (magnitude == middle && above % 2 == 0) ? above : above - 1;
        }
        return Math.copySign((float) FP8[code], value);
    }
}
