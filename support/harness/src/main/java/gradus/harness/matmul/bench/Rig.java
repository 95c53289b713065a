package gradus.harness.matmul.bench;

import static java.util.Objects.requireNonNull;

import gradus.core.matmul.Accuracy;
import gradus.core.matmul.DistributedJob;
import gradus.core.matmul.MatmulJob;
import gradus.core.matmul.Matrix;
import gradus.core.matmul.Minima;
import gradus.core.matmul.Operand;
import gradus.core.matmul.Product;
import gradus.core.matmul.SeededMatrix;
import gradus.core.matmul.Shape;
import gradus.harness.WrongResultException;
import gradus.harness.matmul.Poison;
import gradus.harness.matmul.ProductCheck;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A job with its three matrices, which every probe and every timed call reuse. They are arrays in this JVM, unless the
 * job's ranks make seeded inputs for themselves. C then stays with the ranks, unless it is asked for.
 */
final class Rig {
    private final MatmulJob job;

    /** The same job, if its ranks make the inputs. */
    private final @Nullable DistributedJob ranks;

    private final @Nullable Matrix c;
    private Operand a;
    private Operand b;

    /** If A and B are seeded, the job must have ranks that can make them. Otherwise there must be a C. */
    Rig(MatmulJob job, Operand a, Operand b, @Nullable Matrix c) {
        this.job = job;
        this.a = a;
        this.b = b;
        this.c = c;
        ranks = a instanceof SeededMatrix ? (DistributedJob) job : null;
    }

    /** With no inputs yet. */
    static Rig of(MatmulJob job, Shape shape, boolean ranksMayMakeInputs) {
        return ranksMayMakeInputs && job instanceof DistributedJob
                ? new Rig(job, SeededMatrix.a(shape, 0), SeededMatrix.b(shape, 0), null)
                : new Rig(
                        job,
                        Matrix.allocate("A", shape.m(), shape.k()),
                        Matrix.allocate("B", shape.k(), shape.n()),
                        Matrix.allocate("C", shape.m(), shape.n()));
    }

    void generate(SeededMatrix newA, SeededMatrix newB) {
        if (ranks == null) {
            newA.writeTo((Matrix) a);
            newB.writeTo((Matrix) b);
        } else {
            a = newA;
            b = newB;
            ranks.generate(newA, newB);
        }
    }

    /** Only for arrays in this JVM. */
    void generate(InputKind kind, long seed) {
        kind.fill((Matrix) a, (Matrix) b, seed);
    }

    /** Marks every cell of C, for {@link #requireWritten}. */
    void poison() {
        if (ranks != null) {
            ranks.poison();
        }
        if (c != null) {
            Poison.fill(c);
        }
    }

    /** The job's first step. */
    void load() {
        if (ranks == null) {
            job.load(values(a), values(b), values(c));
        } else {
            ranks.load();
        }
    }

    /** The job's steps in one call. */
    Minima multiply() {
        if (ranks == null) {
            return job.multiply(values(a), values(b), values(c));
        }
        Minima minima = ranks.multiply();
        if (c != null) {
            ranks.collect(c.values());
        }
        return minima;
    }

    ProductCheck check(Minima minima, Accuracy accuracy) {
        Product product = c == null ? requireNonNull(ranks).product() : Product.of(c);
        return new ProductCheck(a, b, product, minima, accuracy);
    }

    void requireWritten() {
        long cells = ranks == null ? 0 : ranks.digest().nanCells(); // No product of seeded inputs has a NaN.
        if (cells > 0) {
            throw new WrongResultException(
                    cells + " of C's cells were never written, or were added to without being cleared");
        }
        if (c != null) {
            Poison.requireGone(c);
        }
    }

    int hashInputs() {
        return ranks == null ? 31 * hash(a) + hash(b) : ranks.digest().inputs();
    }

    int hashC() {
        return ranks == null ? hash(requireNonNull(c)) : ranks.digest().c();
    }

    private static float[] values(@Nullable Operand matrix) {
        return ((Matrix) requireNonNull(matrix)).values();
    }

    private static int hash(Operand matrix) {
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
