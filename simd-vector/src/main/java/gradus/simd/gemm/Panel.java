package gradus.simd.gemm;

import static gradus.simd.gemm.Blocking.A_ROW_BYTES;
import static gradus.simd.gemm.Blocking.TASK_ROWS;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import java.lang.foreign.MemorySegment;

/**
 * One step of a product: up to mc×kc cells of A, which are packed once and then meet every block of B.
 *
 * <p>The step falls into tasks that write different cells of C, so any worker may take any of them. Tasks with
 * neighbouring numbers share a block of B.
 */
public final class Panel {
    final BlockProduct product;
    final MemorySegment packed;
    final int firstRow;
    final int rows;
    final int firstK;
    final int depth;
    final int nc;

    Panel(BlockProduct product, Blocking blocking, MemorySegment packed, int firstRow, int firstK) {
        this.product = product;
        this.packed = packed;
        this.firstRow = firstRow;
        this.rows = Math.min(blocking.mc(), product.m() - firstRow);
        this.firstK = firstK;
        this.depth = Math.min(blocking.kc(), product.k() - firstK);
        this.nc = blocking.nc();
    }

    public int rows() {
        return rows;
    }

    /** Packs some of the rows. All must be packed before any task starts. */
    public void pack(int fromRow, int toRow) {
        float[] row = new float[depth];
        for (int i = fromRow; i < toRow && depth > 0; i++) {
            product.a().copyRow(firstRow + i, firstK, depth, row);
            MemorySegment.copy(row, 0, packed, JAVA_FLOAT, i * A_ROW_BYTES, depth);
        }
    }

    public int tasks() {
        return tasksPerBlock() * Math.ceilDiv(product.n(), nc);
    }

    int tasksPerBlock() {
        return Math.ceilDiv(rows, TASK_ROWS);
    }

    boolean isFirst() {
        return firstK == 0;
    }

    boolean isLast() {
        return firstK + depth == product.k();
    }
}
