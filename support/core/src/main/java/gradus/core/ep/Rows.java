package gradus.core.ep;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import gradus.core.BadInputException;
import gradus.core.Memory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Objects;

/**
 * A view of tokens in native memory, one row each. It copies nothing and owns nothing.
 *
 * @param hidden the channels in a row
 * @param pitch the bytes from the start of one row to the start of the next
 * @param lease ends when the owner of the memory reuses it; these rows and their slices then refuse every use
 */
public record Rows(MemorySegment memory, int count, int hidden, RowFormat format, long pitch, Lease lease) {

    public Rows {
        checkShape(count, hidden);
        if (!memory.isNative()) {
            throw new BadInputException("Rows must lie in native memory. Use Rows.of or Rows.allocate.");
        }
        if (pitch < format.rowBytes(hidden) || count > memory.byteSize() / pitch) {
            throw new BadInputException(count + " rows of " + format.rowBytes(hidden) + " bytes at a pitch of " + pitch
                    + " do not fit in " + memory.byteSize() + " bytes.");
        }
        memory = memory.asSlice(0, count * pitch);
    }

    /** A view of memory of your own. */
    public Rows(MemorySegment memory, int count, int hidden, RowFormat format, long pitch) {
        this(memory, count, hidden, format, pitch, Lease.PERMANENT);
    }

    /** Rows of zeros that live as long as the arena. */
    public static Rows allocate(Arena arena, int count, int hidden, RowFormat format) {
        checkShape(count, hidden);
        long pitch = format.pitch(hidden);
        Memory.require(
                "A batch of " + count + " rows of " + hidden + " channels",
                count * pitch,
                Machine.BYTES,
                "this machine",
                "Use fewer tokens or a smaller hidden size.");
        try {
            return new Rows(arena.allocate(count * pitch, 64), count, hidden, format, pitch);
        } catch (OutOfMemoryError full) {
            throw new BadInputException(
                    "There is no room for " + Memory.describe(count * pitch)
                            + " of rows. Use fewer tokens, or an arena that is closed by hand,"
                            + " which java's -Xmx does not limit.",
                    full);
        }
    }

    /** BF16 rows of zeros, which the garbage collector frees. */
    public static Rows zeros(int count, int hidden) {
        return allocate(Arena.ofAuto(), count, hidden, RowFormat.BF16);
    }

    /** Row-major values rounded to BF16, in memory that the garbage collector frees. */
    public static Rows of(int hidden, float... values) {
        if (hidden < 1 || values.length % hidden != 0) {
            throw new BadInputException(values.length + " values do not make whole rows of " + hidden + " channels.");
        }
        Rows rows = zeros(values.length / hidden, hidden);
        for (int row = 0; row < rows.count; row++) {
            rows.setRow(row, values, row * hidden);
        }
        return rows;
    }

    /** The segment knows nothing of the lease, so do not keep it for longer than the rows. */
    @Override
    public MemorySegment memory() {
        lease.require();
        return memory;
    }

    /** The same rows, until that lease ends. */
    public Rows lent(Lease until) {
        return new Rows(memory(), count, hidden, format, pitch, until);
    }

    public long rowBytes() {
        return format.rowBytes(hidden);
    }

    /** Where a row begins in {@link #memory}. */
    public long offset(int row) {
        lease.require();
        return Objects.checkIndex(row, count) * pitch;
    }

    /** A view of {@code rows} rows, from {@code first} on. */
    public Rows slice(int first, int rows) {
        Objects.checkFromIndexSize(first, rows, count);
        return new Rows(memory().asSlice(first * pitch), rows, hidden, format, pitch, lease);
    }

    /** One value, decoded and scaled. */
    public float get(int row, int channel) {
        Objects.checkIndex(channel, hidden);
        return format == RowFormat.BF16
                ? Bf16.read(memory, offset(row), channel)
                : Fp8.decode(memory.get(JAVA_BYTE, offset(row) + channel)) * scale(row, channel / Fp8.GROUP);
    }

    /** Rounds one value into BF16 rows. FP8 rows are written whole, by {@link RowKernels#cast}. */
    public void set(int row, int channel, float value) {
        requireBf16("Rows that are set value by value", hidden);
        Bf16.write(memory, offset(row), Objects.checkIndex(channel, hidden), value);
    }

    /** Decodes a whole BF16 row into {@code values}, from {@code first} on. */
    public void getRow(int row, float[] values, int first) {
        requireBf16("Rows that are read whole", hidden);
        short[] codes = new short[hidden];
        MemorySegment.copy(memory, Bf16.LAYOUT, offset(row), codes, 0, hidden);
        for (int i = 0; i < hidden; i++) {
            values[first + i] = Bf16.decode(codes[i]);
        }
    }

    /** The reverse of {@link #getRow}. */
    public void setRow(int row, float[] values, int first) {
        requireBf16("Rows that are set from floats", hidden);
        short[] codes = new short[hidden];
        for (int i = 0; i < hidden; i++) {
            codes[i] = Bf16.encode(values[first + i]);
        }
        MemorySegment.copy(codes, 0, memory, Bf16.LAYOUT, offset(row), hidden);
    }

    /** The scale of one group of an FP8 row. */
    public float scale(int row, int group) {
        long at = scaleOffset(row, group);
        return format == RowFormat.FP8_UE8M0
                ? Float.intBitsToFloat(Byte.toUnsignedInt(memory.get(JAVA_BYTE, at)) << 23)
                : memory.get(RowFormat.SCALE, at);
    }

    public void setScale(int row, int group, float scale) {
        format.writeScale(memory, scaleOffset(row, group), 0, scale);
    }

    /** Every value, decoded, row-major. */
    public float[] toFloats() {
        float[] values = new float[Math.multiplyExact(count, hidden)];
        for (int i = 0; i < values.length; i++) {
            values[i] = get(i / hidden, i % hidden);
        }
        return values;
    }

    /** Refuses these rows, which the message calls {@code what}, unless they are BF16 of this hidden size. */
    public void requireBf16(String what, int channels) {
        if (format != RowFormat.BF16 || hidden != channels) {
            throw new BadInputException(
                    what + " must be BF16 with " + channels + " channels, not " + format + " with " + hidden + ".");
        }
    }

    private long scaleOffset(int row, int group) {
        if (format == RowFormat.BF16) {
            throw new BadInputException("BF16 rows have no scales.");
        }
        long index = Objects.checkIndex(group, Math.ceilDiv(hidden, Fp8.GROUP));
        return offset(row) + RowFormat.scalesOffset(hidden) + (format == RowFormat.FP8_UE8M0 ? index : 4 * index);
    }

    private static void checkShape(int count, int hidden) {
        if (count < 0 || hidden < 1) {
            throw new BadInputException(
                    "Rows need a count from 0 and a hidden size from 1, not " + count + " and " + hidden + ".");
        }
    }

    /** Asked once and only when needed, since the answer reads the container's limits from files. */
    private static final class Machine {
        static final long BYTES = Memory.physical();
    }
}
