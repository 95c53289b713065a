package gradus.harness.matmul.bench;

import gradus.core.matmul.Accuracy;
import gradus.core.matmul.MatmulJob;
import gradus.core.matmul.Matrix;
import gradus.core.matmul.Minima;
import gradus.core.matmul.Product;
import gradus.core.matmul.SeededMatrix;
import gradus.core.matmul.Shape;
import gradus.harness.matmul.Poison;
import gradus.harness.matmul.ProductCheck;
import java.util.stream.IntStream;

/** Three arrays in this JVM. */
final class HostRig extends Rig {
    private final Matrix a;
    private final Matrix b;
    private final Matrix c;

    HostRig(MatmulJob job, Accuracy accuracy, Matrix a, Matrix b, Matrix c) {
        super(job, accuracy);
        this.a = a;
        this.b = b;
        this.c = c;
    }

    HostRig(MatmulJob job, Accuracy accuracy, Shape shape) {
        super(job, accuracy);
        a = Matrix.allocate("A", shape.m(), shape.k());
        b = Matrix.allocate("B", shape.k(), shape.n());
        c = Matrix.allocate("C", shape.m(), shape.n());
    }

    /** Multiplies inputs of this kind, checks the product and returns its error. */
    double verify(InputKind kind, long seed, Runnable route) {
        kind.fill(a, b, seed);
        return verify(kind + " inputs", ProductCheck::anyInput, route);
    }

    @Override
    void generate(SeededMatrix newA, SeededMatrix newB) {
        newA.writeTo(a);
        newB.writeTo(b);
    }

    @Override
    void poison() {
        Poison.fill(c);
    }

    @Override
    void load() {
        job.load(a.values(), b.values(), c.values());
    }

    @Override
    Minima wholeCall() {
        return job.multiply(a.values(), b.values(), c.values());
    }

    @Override
    ProductCheck check(Minima minima) {
        return new ProductCheck(a, b, Product.of(c), minima, accuracy);
    }

    @Override
    void requireWritten() {
        Poison.requireGone(c);
    }

    @Override
    int hashInputs() {
        return 31 * hash(a) + hash(b);
    }

    @Override
    int hashC() {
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
}
