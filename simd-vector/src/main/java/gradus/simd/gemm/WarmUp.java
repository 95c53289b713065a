package gradus.simd.gemm;

import com.sun.management.ThreadMXBean;
import gradus.core.matmul.MatmulJob;
import gradus.core.matmul.SeededMatrix;
import gradus.core.matmul.SeededMatrix.Fill;
import gradus.core.matmul.Shape;
import java.lang.management.ManagementFactory;
import java.time.Duration;

/** Runs vector code on toy input until C2 has compiled it. Until then every vector is allocated, which shows. */
public final class WarmUp {
    private static final Duration PATIENCE = Duration.ofSeconds(3);

    /** Room for a product's few descriptors and row buffers. One uncompiled tile allocates more. */
    private static final long COMPILED_BYTES = 4096;

    private WarmUp() {}

    /** Runs {@code job} until it is compiled, and closes it. It must do its work on the calling thread. */
    public static void untilCompiled(Shape shape, MatmulJob job) {
        try (job) {
            job.load(cells(shape.m() * shape.k()), cells(shape.k() * shape.n()), new float[shape.m() * shape.n()]);
            untilCompiled(job::run);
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

    /** Not zeros: the search would never find a smaller cell, and would be compiled again when it first did. */
    static float[] cells(int count) {
        float[] cells = new float[count];
        new SeededMatrix(1, count, Fill.UNIFORM, count).copyRow(0, 0, count, cells, 0);
        return cells;
    }
}
