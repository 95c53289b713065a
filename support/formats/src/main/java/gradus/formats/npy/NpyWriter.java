package gradus.formats.npy;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.nio.ByteOrder.LITTLE_ENDIAN;

import gradus.formats.npy.NpyHeader.Dtype;
import gradus.platform.AtomicFile;
import java.io.OutputStream;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.file.Files;
import java.util.Arrays;

/** Writes row-major arrays of one or two dimensions byte for byte as {@code numpy.save} does. */
public final class NpyWriter {
    private static final ValueLayout STORED = ValueLayout.JAVA_INT_UNALIGNED.withOrder(LITTLE_ENDIAN);

    private NpyWriter() {}

    /** As float32. */
    public static AtomicFile.Content content(float[] values, int... shape) {
        return content(Dtype.F4, MemorySegment.ofArray(values), shape);
    }

    /** As int32. */
    public static AtomicFile.Content content(int[] values, int... shape) {
        return content(Dtype.I4, MemorySegment.ofArray(values), shape);
    }

    private static AtomicFile.Content content(Dtype type, MemorySegment values, int[] shape) {
        long cells = values.byteSize() / type.bytes;
        if (shape.length < 1 || shape.length > 2 || cells != (long) shape[0] * (shape.length == 1 ? 1 : shape[1])) {
            throw new IllegalArgumentException(cells + " values do not have the shape " + Arrays.toString(shape));
        }
        return temporary -> {
            try (OutputStream out = Files.newOutputStream(temporary)) {
                out.write(NpyHeader.encode(type, shape));
                byte[] chunk = new byte[NpyReader.CHUNK * type.bytes];
                for (long first = 0; first < cells; first += NpyReader.CHUNK) {
                    int count = (int) Math.min(NpyReader.CHUNK, cells - first);
                    MemorySegment.copy(
                            values, JAVA_INT, first * type.bytes, MemorySegment.ofArray(chunk), STORED, 0, count);
                    out.write(chunk, 0, count * type.bytes);
                }
            }
        };
    }
}
