package gradus.forkjoin;

import static gradus.simd.gemm.Blocking.STRIP_ROWS;
import static gradus.simd.gemm.MicroKernel.NR;

import gradus.core.matmul.AtomicTwoSmallest;
import gradus.core.matmul.TwoSmallest;
import gradus.forkjoin.ForkJoin.Split;
import gradus.simd.gemm.Blocking;
import gradus.simd.gemm.Gemm;
import gradus.simd.gemm.MicroKernel;
import gradus.simd.gemm.PackedA;
import gradus.simd.gemm.PackedB;
import gradus.simd.gemm.Range;
import gradus.simd.gemm.Sink;
import gradus.simd.gemm.Source;
import java.util.List;
import java.util.stream.Stream;

/**
 * The loops of {@code forkjoin}, for operands that are sums. A sum is dear to pack, so each is packed once and shared. When
 * thieves packed B again for themselves, 16 cores lost a tenth.
 */
final class StrassenLoops implements Gemm {
    /** The columns of B that are packed at a time, and the rows of them that one task packs. */
    private static final int PACKED_COLS = 4096, PACKED_ROWS = 64;

    final TaskPool pool;
    private final Blocking blocking;
    private final PackedA packedA;
    private final List<PackedB> packedB;

    @SuppressWarnings("ThreadLocalUsage") // The buffers fit this blocking, and go when the pool's threads do.
    private final ThreadLocal<float[]> sums;

    StrassenLoops(int m, int n, int k, int threads) {
        int workers = Blocking.usefulWorkers(m, n, threads);
        blocking = Blocking.of(m, n, k, workers, true);
        packedA = new PackedA(blocking);
        int blocks = Math.min(workers, Math.ceilDiv(Math.min(n, PACKED_COLS), blocking.nc()));
        packedB = Stream.generate(() -> new PackedB(blocking)).limit(blocks).toList();
        sums = ThreadLocal.withInitial(blocking::newSums);
        pool = new TaskPool(workers);
    }

    @Override
    public TwoSmallest multiply(Source a, Source b, Sink c) {
        AtomicTwoSmallest search = new AtomicTwoSmallest();
        pool.run(() -> multiplyInPool(a, b, c, search));
        return search.result();
    }

    private void multiplyInPool(Source a, Source b, Sink c, AtomicTwoSmallest search) {
        int kc = blocking.kc(), nc = blocking.nc();
        for (Range rows : Range.upTo(a.rows()).cut(blocking.mc())) {
            for (Range depth : Range.upTo(a.cols()).cut(kc)) {
                Split.forEach(rows, STRIP_ROWS, depth, kc, (strip, _) -> packedA.pack(a, strip, depth));
                for (Range blocks : Range.upTo(b.cols()).cut(packedB.size() * nc)) {
                    Split.forEach(
                            depth,
                            PACKED_ROWS,
                            blocks,
                            nc,
                            (part, cols) -> block(cols).pack(b, part, cols));
                    Split.forEach(
                            rows, STRIP_ROWS, blocks, nc, (strip, cols) -> multiply(strip, cols, depth, c, search));
                }
            }
        }
    }

    private void multiply(Range strip, Range cols, Range depth, Sink c, AtomicTwoSmallest search) {
        for (int j = 0; j < cols.size(); j += NR) {
            MicroKernel.multiply(packedA, block(cols), strip, depth, j, sums.get());
        }
        TwoSmallest own = search.newLocal();
        c.update(sums.get(), strip, cols, depth, own);
        search.merge(own);
    }

    private PackedB block(Range cols) {
        return packedB.get(cols.start() / blocking.nc() % packedB.size());
    }

    @Override
    public void close() {
        pool.close();
        packedA.close();
        packedB.forEach(PackedB::close);
    }
}
