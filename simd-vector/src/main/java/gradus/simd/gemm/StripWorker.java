package gradus.simd.gemm;

import static gradus.simd.gemm.Lanes.LANES;
import static gradus.simd.gemm.MicroKernel.MR;
import static gradus.simd.gemm.MicroKernel.NR;

import gradus.core.matmul.TwoSmallest;

/**
 * The innermost loops of one thread, with buffers of its own. Threads do not share a packed B: before a core can write
 * a cache line, every other core that has read the line must give it up. On 16 cores that doubled the cost of packing.
 */
public final class StripWorker implements AutoCloseable {
    private static final int NOTHING = -1;

    private final boolean packsA;
    private final PackedB packedB;
    private final float[] sums;
    private int packedFrom = NOTHING;

    public StripWorker(Blocking blocking) {
        packsA = blocking.packsA();
        packedB = new PackedB(blocking);
        sums = blocking.newSums();
    }

    /** Call it before each panel, so that the last panel's block of B is not used again. */
    public void startPanel() {
        packedFrom = NOTHING;
    }

    /** Multiplies a strip of A by a block of B, and updates C. The block stays packed for the next strip. */
    public void multiply(
            Source a, PackedA packedA, Source b, Sink c, Range strip, Range cols, Range depth, TwoSmallest search) {
        if (packedFrom != cols.start()) {
            packedB.pack(b, depth, cols);
            packedFrom = cols.start();
        }
        for (int j = 0; j < cols.size(); j += NR) {
            if (packsA) {
                MicroKernel.multiply(packedA, packedB, strip, depth, j, sums);
            } else {
                InPlaceKernel.WIDEST.multiply((Block) a, packedB, strip, depth, j, sums);
            }
        }
        c.update(sums, strip, cols, depth, search);
    }

    @Override
    public void close() {
        packedB.close();
    }

    /** Compiles the kernel for a packed A, or the other. An odd and an even panel and ragged edges take every branch. */
    public static void warmUp(boolean packsA) {
        int m = 2 * MR + 1, n = 2 * NR + LANES + 1, k = 13;
        Block a = Block.of(WarmUp.cells(m * k), m, k), b = Block.of(WarmUp.cells(k * n), k, n);
        Output c = new Output(Block.of(new float[m * n], m, n), k);
        Blocking blocking = new Blocking(3 * MR, 7, 4 * NR, packsA);
        try (PackedA packedA = new PackedA(blocking);
                StripWorker worker = new StripWorker(blocking)) {
            WarmUp.untilCompiled(() -> {
                TwoSmallest search = new TwoSmallest();
                for (Range depth : Range.upTo(k).cut(blocking.kc())) {
                    if (packsA) {
                        packedA.pack(a, Range.upTo(m), depth);
                    }
                    worker.startPanel();
                    worker.multiply(a, packedA, b, c, Range.upTo(m), Range.upTo(n), depth, search);
                }
            });
        }
    }
}
