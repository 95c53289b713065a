package gradus.mpi;

import static gradus.core.matmul.DistributedJob.COMPUTE;
import static gradus.core.matmul.DistributedJob.DISTRIBUTION;
import static gradus.core.matmul.DistributedJob.REDUCTION;

import gradus.core.Rung;
import gradus.core.Settings;
import gradus.core.Tier;
import gradus.core.matmul.Shape;
import gradus.core.matmul.TwoSmallest;
import gradus.mpi.grid.Grid;
import gradus.mpi.grid.GridRank;
import gradus.mpi.grid.LocalGemm;
import gradus.mpi.grid.Panels;
import gradus.mpi.grid.RankKernel;
import gradus.mpi.grid.RankVariant;
import gradus.ranks.comm.Collectives;
import gradus.ranks.comm.Comm;
import gradus.ranks.comm.Request;
import java.util.List;

/**
 * SUMMA: ranks form a grid, each keeps one block of C, and A and B pass by in panels along k.
 *
 * <pre>
 *        A                 B                 C
 *   . a . . . .       . . . | . . .       0  |  1       At step p, A's panel p (a) is broadcast along
 *   . a . . . .       b b b | b b b          |          each grid row, and B's panel p (b) down each
 *   -----------   x   . . . | . . .   =  ----+----      grid column. Each of the ranks 0 to 3 then adds
 *   . a . . . .       . . . | . . .       2  |  3       its a times its b to its own block of C.
 *   . a . . . .       . . . | . . .          |
 * </pre>
 *
 * <p>Removes: the copy of B on every rank. Of r ranks, each holds 1/r of A, B and C, and receives about 1/√r of A and B.
 * The next panels move while these are multiplied.
 *
 * <p>Next bottleneck: arithmetic falls as 1/r but messages only as 1/√r, so the network wins in the end.
 *
 * <p>{@code ./gradus bench matmul --variants mpi --sizes 4000 --ranks 1,2,4}
 */
public final class MpiSumma extends RankVariant {
    /** The kernel's own panel depth. Shallower panels make more passes over C, and deeper ones larger buffers. */
    private static final int DEPTH = 1024;

    /** The program that every rank runs. */
    private static final class Program implements RankKernel {
        private final Comm world;
        private final Comm row;
        private final Comm column;
        private final int panels;
        private final Panels a;
        private final Panels b;
        private final LocalGemm gemm;

        Program(GridRank me) {
            world = me.world();
            row = me.gridRow(); // These ranks need the same rows of A,
            column = me.gridColumn(); // and these the same columns of B.
            panels = panels(me.grid());
            a = new Panels(row, me.rowsOfA().splitColumns(panels), me::allocate);
            b = new Panels(column, me.columnsOfB().splitRows(panels), me::allocate);
            gemm = me.openGemm(Math.ceilDiv(me.shape().k(), panels));
        }

        /** The ranks that need a panel take turns to own one, so no cell of A or B starts on two ranks. */
        @Override
        public void scatter(Scatter inputs) {
            a.receiveOwn(inputs);
            b.receiveOwn(inputs);
        }

        @Override
        public TwoSmallest run() {
            TwoSmallest mine = new TwoSmallest();
            world.phase(DISTRIBUTION);
            Request arriving = startBroadcasts(0);
            for (int p = 0; p < panels; p++) {
                world.phase(DISTRIBUTION);
                arriving.await();
                if (p + 1 < panels) {
                    arriving = startBroadcasts(p + 1); // Into the other buffers, while panel p is multiplied.
                }
                world.phase(COMPUTE);
                int firstK = b.place(p).firstRow(), depth = b.place(p).rows();
                // Only the last panel finishes the cells, so only the last call finds any minima.
                mine = gemm.addPanel(a.cells(p), b.cells(p), firstK, depth);
            }
            world.phase(REDUCTION);
            return Collectives.allReduce(world, mine);
        }

        /** The owner of A's panel p sends it along its grid row, and the owner of B's down its grid column. */
        private Request startBroadcasts(int p) {
            return Request.all(List.of(
                    Collectives.startBroadcast(row, a.cells(p), a.owner(p)),
                    Collectives.startBroadcast(column, b.cells(p), b.owner(p))));
        }
    }

    /** However short k is, every rank of a row or column gets a panel to own, if there can be one for each. */
    private static int panels(Grid grid) {
        int k = grid.shape().k();
        return Math.clamp(Math.max(grid.rows(), grid.cols()), Math.ceilDiv(k, DEPTH), k);
    }

    @Override
    public Rung rung() {
        return new Rung("mpi", Tier.MPI, 20, "pass panels along a grid of ranks (SUMMA)");
    }

    @Override
    protected Grid grid(Shape shape, int ranks) {
        return Grid.squarest(shape, ranks);
    }

    @Override
    protected RankKernel kernel(GridRank rank, Settings settings) {
        return new Program(rank);
    }

    // What a rank holds and waits for, for the check of memory and the scaling model.

    @Override
    protected long inputCells(Grid grid) {
        long depth = Math.ceilDiv(grid.shape().k(), panels(grid));
        return Panels.cellsKept(panels(grid), depth * grid.blockRows(), grid.cols())
                + Panels.cellsKept(panels(grid), depth * grid.blockCols(), grid.rows());
    }

    @Override
    public Work work(Shape shape, int ranks) {
        Grid grid = grid(shape, ranks);
        int lines = Math.min(grid.rows() - 1, 1) + Math.min(grid.cols() - 1, 1);
        return grid.work(lines * panels(grid), grid.sharedStripBytes());
    }
}
