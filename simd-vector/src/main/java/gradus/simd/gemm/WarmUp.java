package gradus.simd.gemm;

import static gradus.simd.gemm.MicroKernel.MR;
import static gradus.simd.gemm.MicroKernel.NR;

import com.sun.management.ThreadMXBean;
import gradus.core.matmul.Shape;
import gradus.core.matmul.TwoSmallest;
import java.lang.management.ManagementFactory;
import java.time.Duration;

/** Runs vector code on toy input until C2 has compiled it. Until then every vector is allocated, which shows. */
public final class WarmUp {
    private static final Duration PATIENCE = Duration.ofSeconds(3);

    /** Room for a product's few descriptors. One uncompiled tile allocates more. */
    private static final long COMPILED_BYTES = 1024;

    private WarmUp() {}

    /** Warms the micro-kernel, packing, stores and search. */
    public static void packedKernels() {
        // Two shallow panels, one odd and one even, and a ragged edge take every branch, so that real input does not
        // undo the compilation.
        Shape shape = new Shape(2 * MR + 1, 2 * NR + Lanes.LANES + 1, 13);
        float[] a = new float[shape.m() * shape.k()],
                b = new float[shape.k() * shape.n()],
                c = new float[shape.m() * shape.n()];
        BlockProduct product = BlockProduct.of(shape, a, b, c);
        try (PackedGemm gemm = new PackedGemm(shape.m(), shape.n(), shape.k() / 2 + 1)) {
            untilCompiled(() -> gemm.multiply(product, new TwoSmallest()));
        }
    }

    /** Repeats {@code round} until it allocates next to nothing, or for three seconds at most. */
    public static void untilCompiled(Runnable round) {
        if (Jit.EMULATES_VECTORS) {
            return;
        }
        ThreadMXBean threads = ManagementFactory.getPlatformMXBean(ThreadMXBean.class);
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        long allocated;
        do {
            long before = threads.getCurrentThreadAllocatedBytes();
            round.run();
            allocated = threads.getCurrentThreadAllocatedBytes() - before;
        } while (allocated > COMPILED_BYTES && System.nanoTime() - deadline < 0);
    }
}
