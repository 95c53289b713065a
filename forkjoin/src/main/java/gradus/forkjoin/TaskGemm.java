package gradus.forkjoin;

import static java.util.concurrent.TimeUnit.MINUTES;

import gradus.core.RunFailedException;
import gradus.core.matmul.AtomicTwoSmallest;
import gradus.core.matmul.TwoSmallest;
import gradus.simd.gemm.BlockProduct;
import gradus.simd.gemm.Blocking;
import gradus.simd.gemm.TileWorker;
import gradus.simd.gemm.Workspace;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;

/** The packed product as fork/join tasks, on a pool that serves any number of products, one at a time. */
final class TaskGemm implements AutoCloseable {
    /** The rows that one task packs: some ten microseconds of copying. */
    private static final int PACKED_ROWS = 32;

    private final Workspace workspace;
    private final ThreadLocal<TileWorker> workers;
    private final ForkJoinPool pool;

    /** Tuned for m×n×k products, and correct for any. */
    @SuppressWarnings("ThreadLocalUsage") // The buffers fit this blocking, and go when the pool's threads do.
    TaskGemm(int m, int n, int k, int threads) {
        int size = Blocking.usefulWorkers(m, n, threads);
        Blocking blocking = Blocking.of(m, n, k, size);
        workspace = new Workspace(blocking);
        workers = ThreadLocal.withInitial(() -> new TileWorker(workspace));
        // Left to itself, a pool starts a spare thread whenever one waits in a join. This one stays at its size.
        pool = new ForkJoinPool(
                size,
                ForkJoinPool.defaultForkJoinWorkerThreadFactory,
                null,
                false,
                size,
                size,
                1,
                full -> true,
                1,
                MINUTES);
    }

    /** Runs {@code work} in the pool, where it may call {@link #multiply} and {@link ParallelFor#run}, and waits. */
    void run(Runnable work) {
        ForkJoinTask<?> root = pool.submit(work);
        root.quietlyJoin();
        switch (root.getException()) {
            case null -> {}
            case RunFailedException failure -> throw failure;
            case Throwable other -> throw new RunFailedException("The product failed: " + other, other);
        }
    }

    /** Computes the product. Its finished cells go to {@code search} if its output says so. */
    void multiply(BlockProduct product, AtomicTwoSmallest search) {
        workspace.forEachPanel(product, panel -> {
            ParallelFor.run(
                    Math.ceilDiv(panel.rows(), PACKED_ROWS),
                    piece -> panel.pack(piece * PACKED_ROWS, Math.min((piece + 1) * PACKED_ROWS, panel.rows())));
            ParallelFor.run(panel.tasks(), task -> {
                TwoSmallest own = new TwoSmallest();
                workers.get().run(panel, task, own);
                search.merge(own);
            });
        });
    }

    @Override
    public void close() {
        pool.close();
        workspace.close();
    }
}
