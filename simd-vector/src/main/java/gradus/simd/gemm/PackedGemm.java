package gradus.simd.gemm;

import gradus.core.matmul.TwoSmallest;

/** The packed product on the calling thread, with buffers that serve any number of products. Not thread-safe. */
public final class PackedGemm implements AutoCloseable {
    private final Workspace workspace;
    private final TileWorker worker;

    /** Tuned for m×n×k products, and correct for any. */
    public PackedGemm(int m, int n, int k) {
        Blocking blocking = Blocking.of(m, n, k, 1);
        workspace = new Workspace(blocking);
        worker = new TileWorker(workspace);
    }

    /** Computes the product. Its finished cells go to {@code search} if its {@link Output} says so. */
    public void multiply(BlockProduct product, TwoSmallest search) {
        workspace.forEachPanel(product, panel -> {
            panel.pack(0, panel.rows());
            for (int task = 0, tasks = panel.tasks(); task < tasks; task++) {
                worker.run(panel, task, search);
            }
        });
    }

    @Override
    public void close() {
        workspace.close();
    }
}
