package gradus.core.matmul;

import java.util.Optional;
import java.util.stream.IntStream;

/** A C that is in this JVM's memory. */
public record LocalProduct(Matrix c) implements Product {

    @Override
    public float[] gather(int[] rows, int[] cols) {
        float[] cells = new float[rows.length * cols.length];
        for (int i = 0; i < rows.length; i++) {
            for (int j = 0; j < cols.length; j++) {
                cells[i * cols.length + j] = c.get(rows[i], cols[j]);
            }
        }
        return cells;
    }

    @Override
    public long[] times(long[] x) {
        return times(c, x);
    }

    /** The same for any matrix. */
    public static long[] times(Operand c, long[] x) {
        return IntStream.range(0, c.rows())
                .parallel()
                .mapToLong(row -> {
                    long sum = 0;
                    for (int col = 0; col < x.length; col++) {
                        float cell = c.get(row, col);
                        sum += x[col] * (cell == (int) cell ? (int) cell : (1L << 40) + Float.floatToIntBits(cell));
                    }
                    return sum;
                })
                .toArray();
    }

    @Override
    public Minima rescan() {
        float[] values = c.values();
        int first = 0;
        int second = -1;
        for (int index = 1; index < values.length; index++) {
            if (before(values[index], values[first])) {
                second = first;
                first = index;
            } else if (second < 0 || before(values[index], values[second])) {
                second = index;
            }
        }
        return new Minima(cell(first), second < 0 ? Optional.empty() : Optional.of(cell(second)));
    }

    /** Strict, so that a tie stays with the earlier cell. */
    private static boolean before(float value, float other) {
        return value < other || (Float.isNaN(other) && !Float.isNaN(value));
    }

    private Cell cell(int index) {
        return new Cell(c.values()[index] + 0.0f, index / c.cols(), index % c.cols());
    }
}
