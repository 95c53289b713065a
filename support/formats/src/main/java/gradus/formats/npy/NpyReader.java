package gradus.formats.npy;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import gradus.core.BadInputException;
import gradus.formats.npy.NpyHeader.Dtype;
import gradus.platform.FileErrors;
import java.io.EOFException;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.List;

/**
 * Reads a .npy array of one or two dimensions, of any real dtype and layout, as row-major floats or ints. The caller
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
        try {
            this.header = NpyHeader.read(file);
        } catch (IOException e) {
            throw FileErrors.unreadable(file, e);
        }
    }

    /** One or two sizes, which may be zero. */
    public List<Long> shape() {
        return header.shape();
    }

    /** Rounds each value to float32, and refuses a finite one that would become infinite. */
    public void read(float[] into) {
        read(MemorySegment.ofArray(into), Dtype.F4);
    }

    /** Refuses a floating-point dtype, and values beyond 32 bits. */
    public void read(int[] into) {
        if (header.type() == Dtype.F2 || header.type() == Dtype.F4 || header.type() == Dtype.F8) {
            throw new BadInputException(file + " holds floats, but integers are needed. Save a.astype('int64').");
        }
        read(MemorySegment.ofArray(into), Dtype.I4);
    }

    /** Floats and ints both travel as their 32 bits, so one loop serves both. */
    private void read(MemorySegment into, Dtype wanted) {
        long cells = rows() * cols();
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
                convert(raw.flip(), wanted, first, bits, count);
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

    private void convert(ByteBuffer raw, Dtype wanted, long first, int[] bits, int count) {
        if (header.type() == wanted) {
            raw.asIntBuffer().get(bits, 0, count);
            return;
        }
        for (int i = 0; i < count; i++) {
            bits[i] = wanted == Dtype.F4 ? Float.floatToRawIntBits(nextFloat(raw, first + i)) : nextInt(raw, first + i);
        }
    }

    private void place(int[] bits, int count, long first, MemorySegment into) {
        if (!header.fortranOrder()) {
            MemorySegment.copy(bits, 0, into, JAVA_INT, first * Integer.BYTES, count);
            return;
        }
        // The chunk is a run of columns. Crossing it row by row keeps the writes next to each other.
        long rows = rows();
        for (int start = 0; start < Math.min(rows, count); start++) {
            long target = rowMajor(first + start);
            for (long i = start; i < count; i += rows) {
                into.setAtIndex(JAVA_INT, target++, bits[(int) i]);
            }
        }
    }

    private float nextFloat(ByteBuffer raw, long position) {
        return switch (header.type()) {
            case F2 -> Float.float16ToFloat(raw.getShort());
            case F8 -> {
                double value = raw.getDouble();
                if (Float.isInfinite((float) value) && Double.isFinite(value)) {
                    throw overflow(Double.toString(value), position, "float32 (at most 3.4e38). Scale the values down");
                }
                yield (float) value;
            }
            case U8 -> {
                long value = raw.getLong();
                // Halving keeps the lowest bit, so that the value is rounded as if whole.
                yield value >= 0 ? (float) value : 2 * (float) ((value >>> 1) | (value & 1));
            }
            default -> (float) nextLong(raw);
        };
    }

    private int nextInt(ByteBuffer raw, long position) {
        long value = nextLong(raw);
        boolean unsigned = header.type() == Dtype.U8;
        if (value != (int) value || (unsigned && value < 0)) {
            throw overflow(
                    unsigned ? Long.toUnsignedString(value) : Long.toString(value), position, "a 32-bit integer");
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
            case F2, F4, F8 -> throw new IllegalStateException("not an integer dtype");
        };
    }

    private BadInputException overflow(String value, long position, String limit) {
        long index = header.fortranOrder() ? rowMajor(position) : position;
        String place = shape().size() == 1 ? Long.toString(index) : index / cols() + ", " + index % cols();
        return new BadInputException(file + " has " + value + " at [" + place + "], which overflows " + limit + ".");
    }

    private long rowMajor(long columnMajor) {
        return columnMajor % rows() * cols() + columnMajor / rows();
    }

    private long rows() {
        return shape().getFirst();
    }

    private long cols() {
        return shape().size() == 1 ? 1 : shape().getLast();
    }
}
