package gradus.core.matmul;

import java.io.Serializable;
import java.util.stream.IntStream;

/** A matrix whose every cell is a hash of a seed and the cell's index, so anyone can make any block by themselves. */
public record SeededMatrix(int rows, int cols, Fill fill, long seed) implements Operand, Serializable {

    /** What the cells look like. */
    public enum Fill {
        /** Uniform in [-1, 1): the inputs of every benchmark. */
        UNIFORM,
        /** -2, -1, 1 or 2. Sums of up to 2²² of their products are exact in float32, in any order. */
        SMALL_INTEGERS,
        /** In [1, 2), with all 24 bits in use. */
        FULL_MANTISSA,
        /** A single 1 in each column, so that multiplying by it picks columns. A permutation when square. */
        SELECTION
    }

    public SeededMatrix {
        Matrix.requireSize("A matrix", rows, cols);
    }

    /** The A of the benchmark input with this seed. */
    public static SeededMatrix a(Shape shape, long seed) {
        return new SeededMatrix(shape.m(), shape.k(), Fill.UNIFORM, hash(seed, 0));
    }

    /** The B of the benchmark input with this seed. */
    public static SeededMatrix b(Shape shape, long seed) {
        return new SeededMatrix(shape.k(), shape.n(), Fill.UNIFORM, hash(seed, 1));
    }

    @Override
    public float get(int row, int col) {
        long bits = hash(seed, (long) row * cols + col);
        return switch (fill) {
            case UNIFORM -> (bits >> 40) * 0x1p-23f;
            case SMALL_INTEGERS -> (bits < 0 ? -1 : 1) * (1 + (bits & 1));
            case FULL_MANTISSA -> 1 + (bits >>> 41) * 0x1p-23f;
            case SELECTION -> row == selectedRow(col) ? 1 : 0;
        };
    }

    @Override
    public void copyRow(int row, int firstCol, int count, float[] into, int offset) {
        for (int j = 0; j < count; j++) {
            into[offset + j] = get(row, firstCol + j);
        }
    }

    @Override
    public Matrix toMatrix() {
        Matrix matrix = Matrix.allocate("A seeded matrix", rows, cols);
        writeTo(matrix);
        return matrix;
    }

    /** Overwrites a matrix of the same size. */
    public void writeTo(Matrix matrix) {
        IntStream.range(0, rows).parallel().forEach(row -> copyRow(row, 0, cols, matrix.values(), row * cols));
    }

    /** The stride is a prime above any row count, so consecutive columns visit every row before one repeats. */
    private int selectedRow(int col) {
        return (int) (((long) Integer.MAX_VALUE * col + (seed >>> 2)) % rows);
    }

    /** Output number {@code counter} of the SplitMix64 generator. */
    private static long hash(long seed, long counter) {
        long z = seed + (counter + 1) * 0x9E3779B97F4A7C15L;
        z = (z ^ (z >>> 30)) * 0xBF58476D1CE4E5B9L;
        z = (z ^ (z >>> 27)) * 0x94D049BB133111EBL;
        return z ^ (z >>> 31);
    }
}
