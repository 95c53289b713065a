package gradus.core.ep;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;

/**
 * LogFMT-10: a sign and a 9-bit code on a logarithmic grid that spans each group of 128 channels, from its smallest
 * magnitude (code 1) to its largest (code 511), over at most 32 octaves. Code 0 is zero.
 *
 * <p>A message is every group's largest and smallest magnitude in BF16, and then the blocks back to back. A block is
 * 1024 channels, or 512 if that does not divide the hidden size. It stays BF16 unless each of its groups has two
 * magnitudes or more, all below 1; the receiver sees that from the header. Sixteen values pack into 20 bytes, codes
 * first.
 */
public class LogFmt {
    protected static final int GROUP = 128;
    protected static final int TOP_CODE = 511;

    /** The sign's place in an entry of {@link #values}, above the code. */
    protected static final int SIGN_BIT = 9;

    private static final int PACK = 16;
    private static final int PACK_BYTES = 20;
    private static final double MAX_OCTAVES = 32;
    private static final ValueLayout.OfLong WORD = JAVA_LONG_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);

    /** The group in hand, unpacked. */
    protected final short[] values = new short[GROUP];

    private final int hidden;
    private final int block;

    protected LogFmt(int hidden) {
        this.hidden = hidden;
        this.block = hidden % 1024 == 0 ? 1024 : 512;
    }

    /** The longest message: no block shrinks, and the last few channels grow to a whole pack. */
    public static long maxBytes(int hidden) {
        return headerBytes(hidden) + 2L * hidden + PACK_BYTES;
    }

    /** Writes a row's message at {@code start}, and returns its length. A NaN in a packed block becomes zero. */
    public final long encode(Rows from, int row, MemorySegment message, long start) {
        from.requireBf16("A row for LogFMT", hidden);
        MemorySegment memory = from.memory();
        long source = from.offset(row), at = start + headerBytes(hidden);
        for (int i = 0; i < hidden; i += GROUP) {
            measure(memory, source + 2L * i, Math.min(GROUP, hidden - i), message, pairOf(start, i));
        }
        for (int first = 0; first < hidden; first += block) {
            int end = Math.min(first + block, hidden);
            if (!isPacked(message, start, first, end)) {
                MemorySegment.copy(memory, source + 2L * first, message, at, 2L * (end - first));
                at += 2L * (end - first);
                continue;
            }
            for (int i = first; i < end; i += GROUP) {
                int count = Math.min(GROUP, end - i);
                long pair = pairOf(start, i);
                quantize(memory, source + 2L * i, count, Bf16.read(message, pair, 0), step(message, pair));
                at = pack(count, message, at);
            }
        }
        return at - start;
    }

    /** Decodes the message at {@code start} into a BF16 row. */
    public final void decode(MemorySegment message, long start, Rows to, int row) {
        to.requireBf16("A row for LogFMT", hidden);
        MemorySegment memory = to.memory();
        long target = to.offset(row), at = start + headerBytes(hidden);
        for (int first = 0; first < hidden; first += block) {
            int end = Math.min(first + block, hidden);
            if (!isPacked(message, start, first, end)) {
                MemorySegment.copy(message, at, memory, target + 2L * first, 2L * (end - first));
                at += 2L * (end - first);
                continue;
            }
            for (int i = first; i < end; i += GROUP) {
                int count = Math.min(GROUP, end - i);
                long pair = pairOf(start, i);
                at = unpack(count, message, at);
                dequantize(memory, target + 2L * i, count, Bf16.read(message, pair, 0), step(message, pair));
            }
        }
    }

    /** Writes a group's largest and smallest magnitude at {@code pair}, passing over NaN. */
    protected void measure(MemorySegment memory, long group, int count, MemorySegment message, long pair) {
        float largest = 0, smallest = Float.POSITIVE_INFINITY;
        for (int i = 0; i < count; i++) {
            float magnitude = Math.abs(Bf16.read(memory, group, i));
            largest = magnitude > largest ? magnitude : largest;
            smallest = magnitude < smallest ? magnitude : smallest;
        }
        Bf16.write(message, pair, 0, largest);
        Bf16.write(message, pair, 1, smallest);
    }

    /** Fills {@link #values} from a group, on the grid that descends from {@code largest} by {@code step} octaves. */
    protected void quantize(MemorySegment memory, long group, int count, float largest, double step) {
        double topCode = roundedTopCode(step);
        for (int i = 0; i < count; i++) {
            float value = Bf16.read(memory, group, i);
            int code = Math.clamp((int) (topCode + log2(Math.abs((double) value) / largest) / step), 0, TOP_CODE);
            values[i] = (short) (((Float.floatToRawIntBits(value) >>> 31) << SIGN_BIT) | code);
        }
    }

    /** Writes a group from {@link #values}. */
    protected void dequantize(MemorySegment memory, long group, int count, float largest, double step) {
        for (int i = 0; i < count; i++) {
            int code = values[i] & TOP_CODE;
            float magnitude = code == 0 ? 0 : (float) (largest * Math.pow(2, (code - TOP_CODE) * step));
            Bf16.write(memory, group, i, values[i] > TOP_CODE ? -magnitude : magnitude);
        }
    }

    /** The top code plus the fraction that makes truncation pick the grid point that is nearest on a linear scale. */
    protected static double roundedTopCode(double step) {
        return TOP_CODE + 1 - log2((1 + Math.pow(2, step)) / 2) / step;
    }

    private boolean isPacked(MemorySegment message, long start, int first, int end) {
        for (int i = first; i < end; i += GROUP) {
            float largest = Bf16.read(message, pairOf(start, i), 0);
            if (largest >= 1 || Bf16.read(message, pairOf(start, i), 1) >= largest) {
                return false;
            }
        }
        return true;
    }

    private long pack(int count, MemorySegment message, long at) {
        for (int first = 0; first < count; first += PACK, at += PACK_BYTES) {
            long low = 0, high = 0;
            int signs = 0;
            // Each half holds 8 codes, which is 72 bits: the shifts drop its last byte, and the lines below add it.
            for (int j = 0; j < 8; j++) {
                int a = valueAt(first + j, count), b = valueAt(first + 8 + j, count);
                low |= (long) (a & TOP_CODE) << (9 * j);
                high |= (long) (b & TOP_CODE) << (9 * j);
                signs |= ((a >> SIGN_BIT) << j) | ((b >> SIGN_BIT) << (8 + j));
            }
            message.set(WORD, at, low);
            message.set(ValueLayout.JAVA_BYTE, at + 8, (byte) (valueAt(first + 7, count) >> 1));
            message.set(WORD, at + 9, high);
            message.set(ValueLayout.JAVA_BYTE, at + 17, (byte) (valueAt(first + 15, count) >> 1));
            message.set(Bf16.LAYOUT, at + 18, (short) signs);
        }
        return at;
    }

    private int valueAt(int index, int count) {
        return index < count ? values[index] : 0;
    }

    private long unpack(int count, MemorySegment message, long at) {
        for (int first = 0; first < count; first += PACK, at += PACK_BYTES) {
            int signs = message.get(Bf16.LAYOUT, at + 18);
            for (int j = 0; j < PACK; j++) {
                int code = (message.get(Bf16.LAYOUT, at + 9 * j / 8) >> (j % 8)) & TOP_CODE;
                values[first + j] = (short) ((((signs >> j) & 1) << SIGN_BIT) | code);
            }
        }
        return at;
    }

    private static double step(MemorySegment message, long pair) {
        double octaves = log2((double) Bf16.read(message, pair, 0) / Bf16.read(message, pair, 1));
        return Math.min(octaves, MAX_OCTAVES) / (TOP_CODE - 1);
    }

    private static long pairOf(long start, int channel) {
        return start + 4L * (channel / GROUP);
    }

    private static long headerBytes(int hidden) {
        return 4L * Math.ceilDiv(hidden, GROUP);
    }

    private static double log2(double value) {
        return Math.log(value) / Math.log(2);
    }
}
