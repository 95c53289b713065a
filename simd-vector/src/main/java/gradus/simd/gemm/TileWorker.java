package gradus.simd.gemm;

import static gradus.simd.gemm.Blocking.SUMS_STRIDE;
import static gradus.simd.gemm.Blocking.TASK_ROWS;
import static gradus.simd.gemm.MicroKernel.MR;
import static gradus.simd.gemm.MicroKernel.NR;

import gradus.core.matmul.TwoSmallest;
import org.jspecify.annotations.Nullable;

/** One thread's side of a packed product: its own block of B, and the loops over tiles. */
public final class TileWorker {
    private final PackedB b;
    private final float[] sums;
    private @Nullable Panel packedFor;
    private int packedCol;

    public TileWorker(Workspace workspace) {
        b = new PackedB(workspace);
        sums = new float[Math.min(TASK_ROWS, workspace.blocking().mc()) * SUMS_STRIDE];
    }

    /** Does one of a packed panel's tasks. */
    @SuppressWarnings("ReferenceEquality") // Each step of each product is a new Panel.
    public void run(Panel panel, int task, TwoSmallest search) {
        int col = task / panel.tasksPerBlock() * panel.nc;
        int cols = Math.min(panel.nc, panel.product.n() - col);
        if (panel != packedFor || col != packedCol) {
            b.pack(panel.product.b(), panel.firstK, col, panel.depth, cols);
            packedFor = panel;
            packedCol = col;
        }
        int row = task % panel.tasksPerBlock() * TASK_ROWS;
        multiply(panel, row, col, Math.min(TASK_ROWS, panel.rows - row), cols, search);
    }

    /** The two inner loops. C is updated after them, in long runs whose cache misses overlap. */
    private void multiply(Panel panel, int row, int col, int rows, int cols, TwoSmallest search) {
        int depth = panel.depth;
        for (int j = 0; j < cols; j += NR) {
            for (int i = 0; i < rows; i += MR) {
                MicroKernel.BEST.multiply(depth, panel.packed, row + i, b, j * depth, sums, i * SUMS_STRIDE + j);
            }
        }
        Sink c = panel.product.c();
        c.store(sums, panel.firstRow + row, col, rows, cols, panel.isFirst());
        if (panel.isLast()) {
            c.finish(panel.firstRow + row, col, rows, cols, search);
        }
    }
}
