package gradus.threads.team;

import gradus.core.Ints;
import gradus.core.matmul.AtomicTwoSmallest;
import gradus.core.matmul.TwoSmallest;
import gradus.simd.gemm.BlockProduct;
import gradus.simd.gemm.Blocking;
import gradus.simd.gemm.TileWorker;
import gradus.simd.gemm.Workspace;
import java.util.List;
import java.util.stream.Stream;

/** The packed product on a team of threads, which serves any number of products, one at a time. */
public final class ThreadedGemm implements AutoCloseable {
    private final Workspace workspace;
    private final List<TileWorker> workers;
    private final Shares shares;
    private final Team team;

    /** Tuned for m×n×k products, and correct for any. It starts no more threads than such a product can use. */
    public ThreadedGemm(int m, int n, int k, int threads) {
        int size = Blocking.usefulWorkers(m, n, threads);
        Blocking blocking = Blocking.of(m, n, k, size);
        workspace = new Workspace(blocking);
        workers = Stream.generate(() -> new TileWorker(workspace)).limit(size).toList();
        shares = new Shares(size);
        team = new Team(size);
    }

    /** Computes the product. Its finished cells go to {@code search} if its output says so. */
    public void multiply(BlockProduct product, AtomicTwoSmallest search) {
        int size = team.size();
        workspace.forEachPanel(product, panel -> {
            int rows = panel.rows();
            team.run(
                    worker -> panel.pack(Ints.shareStart(rows, size, worker), Ints.shareStart(rows, size, worker + 1)));
            // The barrier between the two phases: every worker now reads rows that the others packed.
            shares.deal(panel.tasks());
            team.run(worker -> {
                TwoSmallest own = new TwoSmallest();
                shares.drain(worker, task -> workers.get(worker).run(panel, task, own));
                search.merge(own);
            });
        });
    }

    @Override
    public void close() {
        team.close();
        workspace.close();
    }
}
