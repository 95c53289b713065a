package gradus.harness.matmul.bench;

import gradus.core.matmul.Accuracy;
import gradus.core.matmul.MatmulJob;
import gradus.core.matmul.Matrix;
import gradus.core.matmul.Minima;
import gradus.core.matmul.Operand;
import gradus.core.matmul.Product;
import gradus.core.matmul.SeededMatrix;
import gradus.core.matmul.Shape;
import gradus.harness.matmul.Poison;
import gradus.harness.matmul.ProductCheck;
import java.util.stream.IntStream;

/** Three arrays in this JVM. */
record HostStorage(MatmulJob job, Matrix a, Matrix b, Matrix c) implements Storage {

    static HostStorage allocate(MatmulJob job, Shape shape) {
        return new HostStorage(
                job,
                Matrix.allocate("A", shape.m(), shape.k()),
                Matrix.allocate("B", shape.k(), shape.n()),
                Matrix.allocate("C", shape.m(), shape.n()));
    }

    @Override
    public void generate(SeededMatrix newA, SeededMatrix newB) {
        fill(a, newA);
        fill(b, newB);
    }

    @Override
    public void poison() {
        Poison.fill(c);
    }

    @Override
    public void load() {
        job.load(a.values(), b.values(), c.values());
    }

    @Override
    public Minima multiply() {
        return job.multiply(a.values(), b.values(), c.values());
    }

    @Override
    public ProductCheck check(Minima minima, Accuracy accuracy) {
        return new ProductCheck(a, b, Product.of(c), minima, accuracy);
    }

    @Override
    public void requireWritten() {
        Poison.requireGone(c);
    }

    @Override
    public int hashInputs() {
        return 31 * hash(a) + hash(b);
    }

    @Override
    public int hashC() {
        return hash(c);
    }

    private static int hash(Matrix matrix) {
        return IntStream.range(0, matrix.rows())
                .parallel()
                .map(row -> {
                    int hash = row;
                    for (int col = 0; col < matrix.cols(); col++) {
                        // The rotation keeps sign bits from cancelling in pairs.
                        hash = Integer.rotateLeft(hash, 5) * 31 + Float.floatToRawIntBits(matrix.get(row, col));
                    }
                    return hash;
                })
                .sum();
    }

    private static void fill(Matrix matrix, Operand source) {
        int cols = matrix.cols();
        IntStream.range(0, matrix.rows())
                .parallel()
                .forEach(row -> source.copyRow(row, 0, cols, matrix.values(), row * cols));
    }
}
