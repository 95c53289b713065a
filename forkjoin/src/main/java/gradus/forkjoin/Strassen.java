package gradus.forkjoin;

import gradus.core.Rung;
import gradus.core.Settings;
import gradus.core.Tier;
import gradus.core.matmul.Accuracy;
import gradus.core.matmul.AtomicTwoSmallest;
import gradus.core.matmul.HostJob;
import gradus.core.matmul.MatmulJob;
import gradus.core.matmul.Minima;
import gradus.core.matmul.Shape;
import gradus.forkjoin.BlockSum.Addend;
import gradus.simd.VectorVariant;
import gradus.simd.gemm.Block;
import gradus.simd.gemm.Jit;
import gradus.simd.gemm.Output;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Multiplies 2×2 blocks with seven products in place of eight, on one level or two. The products run on
 * {@link StrassenLoops}.
 *
 * <p>Removes: an eighth of the arithmetic per level. The extra additions are folded into work that is done anyway: a
 * {@link BlockSum} is added up as it is packed, and each strip of sums goes to all the blocks of C that need it.
 *
 * <p>The price: a cell's error now depends on the largest cells of A and B, not only on its own row and column. So
 * {@code auto} never picks this rung, and {@link StrassenGuard} turns away input on which that would go too far.
 *
 * <p>Next bottleneck: memory, since each level reads and writes 12 blocks where the classical product has 8.
 *
 * <p>{@code ./gradus bench matmul --variants forkjoin,strassen,openblas --sizes 4096}
 */
public final class Strassen implements VectorVariant {
    /**
     * The side from which a second level pays on one thread. More threads share the same memory and need larger blocks:
     * with two levels, 16 Xeon cores were a third slower at n = 4096, and no faster at 8192.
     */
    private static final int TWO_LEVELS_FROM = 2800;

    /** Enough calls of each loop for C2 to take it up. */
    private static final int WARM_UP_ROUNDS = 10;

    @Override
    public Rung rung() {
        return new Rung("strassen", Tier.MULTICORE, 30, "7 half-size products, not 8: pays on large sizes");
    }

    @Override
    public MatmulJob prepare(Shape shape, Settings settings) {
        int shortestSide = Math.min(shape.m(), Math.min(shape.n(), shape.k()));
        return prepare(shape, settings, shortestSide >= TWO_LEVELS_FROM * Math.sqrt(settings.threads()) ? 2 : 1);
    }

    static MatmulJob prepare(Shape shape, Settings settings, int levels) {
        return new Job(shape, settings.threads(), levels);
    }

    /** {@code a} times {@code b} is added to every block of {@code c}, with that block's sign. */
    private record Term(BlockSum a, BlockSum b, BlockSum c) {

        /** The seven terms that do the same on quarters. In the classical way C11 = A11·B11 + A12·B21, and so on. */
        Stream<Term> split() {
            BlockSum a11 = a.quarter(1, 1), a12 = a.quarter(1, 2), a21 = a.quarter(2, 1), a22 = a.quarter(2, 2);
            BlockSum b11 = b.quarter(1, 1), b12 = b.quarter(1, 2), b21 = b.quarter(2, 1), b22 = b.quarter(2, 2);
            BlockSum c11 = c.quarter(1, 1), c12 = c.quarter(1, 2), c21 = c.quarter(2, 1), c22 = c.quarter(2, 2);
            return Stream.of(
                    new Term(a11.plus(a22), b11.plus(b22), c11.plus(c22)),
                    new Term(a21.plus(a22), b11, c21.minus(c22)),
                    new Term(a11, b12.minus(b22), c12.plus(c22)),
                    new Term(a22, b21.minus(b11), c11.plus(c21)),
                    new Term(a11.plus(a12), b22, c12.minus(c11)),
                    new Term(a21.minus(a11), b11.plus(b12), c22),
                    new Term(a12.minus(a22), b21.plus(b22), c11));
        }
    }

    private static final class Job extends HostJob {
        private final int levels;
        private final StrassenLoops gemm;
        private Optional<String> fallback = Optional.empty();

        Job(Shape shape, int threads, int levels) {
            super(shape);
            this.levels = levels;
            int grid = 1 << levels;
            gemm = new StrassenLoops(
                    Math.ceilDiv(shape.m(), grid),
                    Math.ceilDiv(shape.n(), grid),
                    Math.ceilDiv(shape.k(), grid),
                    threads);
        }

        @Override
        protected Minima compute(float[] a, float[] b, float[] c) {
            int m = shape().m(), n = shape().n(), k = shape().k();
            gemm.pool.run(() -> fallback = StrassenGuard.objection(Block.of(a, m, k), Block.of(b, k, n), levels));
            int splits = fallback.isPresent() ? 0 : levels;
            Stream<Term> terms = Stream.of(
                    new Term(BlockSum.of(a, m, k, splits), BlockSum.of(b, k, n, splits), BlockSum.of(c, m, n, splits)));
            for (int level = 0; level < splits; level++) {
                terms = terms.flatMap(Term::split);
            }
            return multiply(terms.toList()).minima(n);
        }

        /** A block of C is one long sum, to which each of its terms adds a piece. Only its last term searches it. */
        private AtomicTwoSmallest multiply(List<Term> terms) {
            long depth = terms.getFirst().a.cols();
            Map<Block, Long> wholeDepth = new HashMap<>();
            terms.forEach(
                    term -> Stream.of(term.c.addends()).forEach(to -> wholeDepth.merge(to.block(), depth, Long::sum)));
            Map<Block, Output> next = new HashMap<>();
            wholeDepth.forEach((block, k) -> next.put(block, new Output(block, k)));

            AtomicTwoSmallest search = new AtomicTwoSmallest();
            for (Term term : terms) {
                List<Output> outputs = new ArrayList<>();
                for (Addend to : term.c.addends()) {
                    Output output = Objects.requireNonNull(next.get(to.block()));
                    outputs.add(output.withSign(to.sign()));
                    next.put(to.block(), output.from(output.firstK() + depth));
                }
                search.merge(gemm.multiply(
                        term.a.toSource(),
                        term.b.toSource(),
                        (sums, rows, cols, piece, own) ->
                                outputs.forEach(output -> output.update(sums, rows, cols, piece, own))));
            }
            return search;
        }

        @Override
        public Optional<String> detail() {
            return Optional.of((levels == 1 ? "1 level, " : levels + " levels, ") + gemm.describe());
        }

        @Override
        public Optional<String> fallback() {
            return fallback;
        }

        @Override
        protected void doClose() {
            gemm.close();
        }
    }

    @Override
    public Accuracy accuracy() {
        return StrassenGuard.ACCURACY;
    }

    @Override
    public void warmUp(Settings settings) {
        VectorVariant.super.warmUp(settings);
        // The guard and the sums have vector loops of their own. The sides are odd, so that the padding is met too.
        Shape shape = new Shape(33, 263, 263);
        float[] a = new float[shape.m() * shape.k()], b = new float[shape.k() * shape.n()];
        try (MatmulJob job = new Job(shape, 1, 2)) {
            job.load(a, b, new float[shape.m() * shape.n()]);
            for (int round = 0; round < WARM_UP_ROUNDS && !Jit.EMULATES_VECTORS; round++) {
                job.run();
            }
        }
    }
}
