package gradus.mpi.grid;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import gradus.core.Ints;
import gradus.core.matmul.SeededMatrix;
import java.io.Serializable;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** A rectangle of A, B or C. A rank keeps its cells row by row, with no gaps. */
public record Submatrix(Of matrix, int firstRow, int firstCol, int rows, int cols) implements Serializable {
    /** Bounds the array through which seeded cells pass. */
    private static final int LONGEST_RUN = 16 * 1024;

    public enum Of {
        A,
        B,
        C
    }

    public int cells() {
        return rows * cols;
    }

    public long bytes() {
        return (long) cells() * Float.BYTES;
    }

    /** So many parts, from top to bottom, whose heights differ by one at most. */
    public List<Submatrix> splitRows(int parts) {
        return IntStream.range(0, parts).mapToObj(part -> rowShare(part, parts)).toList();
    }

    /** The same from left to right. */
    public List<Submatrix> splitColumns(int parts) {
        return IntStream.range(0, parts)
                .mapToObj(part -> columnShare(part, parts))
                .toList();
    }

    Submatrix rowShare(int part, int parts) {
        int from = Ints.shareStart(rows, parts, part), to = Ints.shareStart(rows, parts, part + 1);
        return new Submatrix(matrix, firstRow + from, firstCol, to - from, cols);
    }

    Submatrix columnShare(int part, int parts) {
        int from = Ints.shareStart(cols, parts, part), to = Ints.shareStart(cols, parts, part + 1);
        return new Submatrix(matrix, firstRow, firstCol + from, rows, to - from);
    }

    /** Where these cells lie in the whole matrix, which is {@code width} cells wide. */
    Stream<MemorySegment> in(float[] whole, int width) {
        MemorySegment rest = MemorySegment.ofArray(whole).asSlice(((long) firstRow * width + firstCol) * Float.BYTES);
        return cols == width
                ? Stream.of(rest.asSlice(0, bytes()))
                : LongStream.range(0, rows)
                        .mapToObj(row -> rest.asSlice(row * width * Float.BYTES, (long) cols * Float.BYTES));
    }

    void generate(SeededMatrix whole, MemorySegment into) {
        float[] run = new float[Math.min(cols, LONGEST_RUN)];
        for (int at = 0, length; at < cells(); at += length) {
            length = Math.min(run.length, cols - at % cols);
            whole.copyRow(firstRow + at / cols, firstCol + at % cols, length, run, 0);
            MemorySegment.copy(run, 0, into, JAVA_FLOAT, (long) at * Float.BYTES, length);
        }
    }
}
