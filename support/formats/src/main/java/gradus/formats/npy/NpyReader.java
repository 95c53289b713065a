package gradus.formats.npy;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import gradus.core.BadInputException;
import gradus.formats.RoundingLoss;
import gradus.formats.npy.NpyHeader.Dtype;
import gradus.platform.FileErrors;
import java.io.EOFException;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Reads a .npy array of any shape, real dtype and layout, as row-major floats or ints. The caller
 * looks at the shape first and brings the array, so the values are never held twice.
 */
public final class NpyReader {
    /** The values converted at a time: few enough to stay in cache between the read and the copy. */
    static final int CHUNK = 1 << 17;

    private final Path file;
    private final NpyHeader header;

    /** Reads the header alone, and refuses a file whose length disagrees with it. */
    public NpyReader(Path file) {
        FileErrors.requireFile(file);
        this.file = file;
        this.header = FileErrors.reading(file, () -> NpyHeader.read(file));
    }

    /** One size or more, which may be zero. */
    public List<Long> shape() {
        return header.shape();
    }

    /** Refuses an array of more dimensions, with a sentence that continues "..., but". */
    public void requireAtMost(int dimensions, String cure) {
        if (shape().size() > dimensions) {
            throw new BadInputException(file + " has " + shape().size() + " dimensions, " + NpyHeader.describe(shape())
                    + ", but " + cure + ".");
        }
    }

    public boolean holdsBf16() {
        return header.type() == Dtype.V2;
    }

    /** Refuses integers of 8 or 16 bits. Programs save FP8 and BF16 that way, since NumPy has no such types. */
    public void requireNoRawBits() {
        if (header.type().isInteger() && header.type() != Dtype.B1 && header.type().bytes <= 2) {
            String bits = header.type().bytes == 2 ? "16" : "8", values = header.type().bytes == 2 ? "BF16" : "FP8";
            throw new BadInputException(file + " holds " + bits + "-bit integers, which may be the raw bits of "
                    + values + " values. Save the values as float32 instead: x.float().numpy() in PyTorch, or"
                    + " a.astype('float32') for real integers.");
        }
    }

    /** Rounds each value to float32, and refuses a finite one that would become infinite. */
    public void read(float[] into) {
        read(into, new RoundingLoss(file));
    }

    /** Like {@link #read(float[])}, and counts what the rounding loses. */
    public void read(float[] into, RoundingLoss loss) {
        read(MemorySegment.ofArray(into), Dtype.F4, loss);
    }

    /** Refuses a floating-point dtype, and values beyond 32 bits. */
    public void read(int[] into) {
        if (!header.type().isInteger()) {
            throw new BadInputException(file + " holds floats, but integers are needed. Save a.astype('int64').");
        }
        read(MemorySegment.ofArray(into), Dtype.I4, new RoundingLoss(file));
    }

    private void read(MemorySegment into, Dtype wanted, RoundingLoss loss) {
        long cells = shape().stream().reduce(1L, Math::multiplyExact);
        if (into.byteSize() != cells * Integer.BYTES) {
            throw new IllegalArgumentException("the array must have " + cells + " cells");
        }
        try (var channel = FileChannel.open(file);
                var arena = Arena.ofConfined()) {
            channel.position(header.dataOffset());
            int[] bits = new int[(int) Math.min(CHUNK, cells)];
            int width = header.type().bytes;
            ByteBuffer raw = arena.allocate((long) bits.length * width).asByteBuffer();
            raw.order(header.order());
            for (long first = 0; first < cells; first += CHUNK) {
                int count = (int) Math.min(CHUNK, cells - first);
                fill(channel, raw.clear().limit(count * width));
                raw.flip();
                if (header.type() == wanted) {
                    raw.asIntBuffer().get(bits, 0, count);
                } else {
                    for (int i = 0; i < count; i++) {
                        bits[i] = wanted == Dtype.I4
                                ? nextInt(raw, first + i)
                                : Float.floatToRawIntBits(nextFloat(raw, first + i, loss));
                    }
                }
                place(bits, count, first, into);
            }
        } catch (IOException e) {
            throw FileErrors.unreadable(file, e);
        }
    }

    private static void fill(FileChannel channel, ByteBuffer buffer) throws IOException {
        while (buffer.hasRemaining()) {
            if (channel.read(buffer) < 0) {
                throw new EOFException("it shrank while it was being read");
            }
        }
    }

    private void place(int[] bits, int count, long first, MemorySegment into) {
        if (!header.fortranOrder()) {
            MemorySegment.copy(bits, 0, into, JAVA_INT, first * Integer.BYTES, count);
            return;
        }
        if (shape().size() > 2) {
            for (int i = 0; i < count; i++) {
                into.setAtIndex(JAVA_INT, rowMajor(first + i), bits[i]);
            }
            return;
        }
        // The chunk is a run of columns. Crossing it row by row keeps the writes next to each other.
        long rows = shape().getFirst();
        for (int start = 0; start < Math.min(rows, count); start++) {
            long target = rowMajor(first + start);
            for (long i = start; i < count; i += rows) {
                into.setAtIndex(JAVA_INT, target++, bits[(int) i]);
            }
        }
    }

    private float nextFloat(ByteBuffer raw, long position, RoundingLoss loss) {
        return switch (header.type()) {
            case F2 -> Float.float16ToFloat(raw.getShort());
            case V2 -> Float.intBitsToFloat(raw.getShort() << Short.SIZE);
            case F8 -> {
                double value = raw.getDouble();
                if (Float.isInfinite((float) value) && Double.isFinite(value)) {
                    throw overflow(Double.toString(value), position, "float32 (at most 3.4e38). Scale the values down");
                }
                loss.count(value, (float) value, () -> value + " at " + indices(position));
                yield (float) value;
            }
            default -> {
                long value = nextLong(raw);
                // Halving an unsigned value keeps its lowest bit, so that it is rounded as if whole.
                float stored = isHuge(value) ? 2 * (float) ((value >>> 1) | (value & 1)) : (float) value;
                long magnitude = isHuge(value) ? value : Math.abs(value);
                if (Long.SIZE - Long.numberOfLeadingZeros(magnitude) - Long.numberOfTrailingZeros(magnitude)
                        > Float.PRECISION) {
                    loss.countChangedInteger(stored, () -> digits(value) + " at " + indices(position));
                }
                yield stored;
            }
        };
    }

    private int nextInt(ByteBuffer raw, long position) {
        long value = nextLong(raw);
        if (value != (int) value || isHuge(value)) {
            throw overflow(digits(value), position, "a 32-bit integer");
        }
        return (int) value;
    }

    private long nextLong(ByteBuffer raw) {
        return switch (header.type()) {
            case B1 -> raw.get() == 0 ? 0 : 1;
            case I1 -> raw.get();
            case I2 -> raw.getShort();
            case I4 -> raw.getInt();
            case I8, U8 -> raw.getLong();
            case U1 -> Byte.toUnsignedLong(raw.get());
            case U2 -> Short.toUnsignedLong(raw.getShort());
            case U4 -> Integer.toUnsignedLong(raw.getInt());
            case F2, F4, F8, V2 -> throw new IllegalStateException("not an integer dtype");
        };
    }

    /** Whether this is an unsigned value of 2⁶³ or more, which a long shows as negative. */
    private boolean isHuge(long value) {
        return header.type() == Dtype.U8 && value < 0;
    }

    private String digits(long value) {
        return isHuge(value) ? Long.toUnsignedString(value) : Long.toString(value);
    }

    private BadInputException overflow(String value, long position, String limit) {
        return new BadInputException(
                file + " has " + value + " at " + indices(position) + ", which overflows " + limit + ".");
    }

    /** The indices of the value at a position of the file. */
    private List<Long> indices(long position) {
        List<Long> indices = new ArrayList<>();
        long rest = header.fortranOrder() ? rowMajor(position) : position;
        for (long size : shape().reversed()) {
            indices.addFirst(rest % size);
            rest /= size;
        }
        return indices;
    }

    private long rowMajor(long columnMajor) {
        long index = 0, rest = columnMajor;
        for (long size : shape()) {
            index = index * size + rest % size;
            rest /= size;
        }
        return index;
    }
}
