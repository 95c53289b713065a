package gradus.mpi;

import static gradus.core.matmul.DistributedJob.COMPUTE;
import static gradus.core.matmul.DistributedJob.DISTRIBUTION;

import gradus.core.Ints;
import gradus.core.Rung;
import gradus.core.Settings;
import gradus.core.Tier;
import gradus.core.matmul.Shape;
import gradus.core.matmul.TwoSmallest;
import gradus.mpi.internal.matmul.Grid;
import gradus.mpi.internal.matmul.GridRank;
import gradus.mpi.internal.matmul.InputSlice;
import gradus.mpi.internal.matmul.InputSlice.Input;
import gradus.mpi.internal.matmul.LocalGemm;
import gradus.mpi.internal.matmul.PanelBroadcast;
import gradus.mpi.internal.matmul.RankKernel;
import gradus.mpi.internal.matmul.RankVariant;
import gradus.mpi.internal.matmul.Region;
import gradus.ranks.comm.Communicator;
import gradus.ranks.comm.Request;
import java.util.ArrayList;
import java.util.List;

/**
 * SUMMA: ranks form a grid, each keeps one block of C, and A and B pass by in panels along k.
 *
 * <p>Removes: the copy of B on every rank. Of p ranks, each holds 1/p of A, B and C. For each panel, the rank that holds
 * A's part broadcasts it along its grid row, and the one that holds B's part down its column, so a rank receives about
 * 1/√p of A and B. The next panel moves while this one is multiplied.
 *
 * <p>Next bottleneck: arithmetic falls as 1/p but messages only as 1/√p, so the network wins in the end.
 *
 * <p>{@code ./gradus bench matmul --variants mpi --sizes 4000 --ranks 1,2,4}
 */
public final class MpiSumma extends RankVariant {
    /** The kernel's own panel depth. Shallower panels make more passes over C, and deeper ones larger buffers. */
    private static final int DEPTH = 1024;

    @Override
    public Rung rung() {
        return new Rung("mpi", Tier.MPI, 20, "pass panels along a grid of ranks (SUMMA)");
    }

    @Override
    public Work work(Shape shape, int ranks) {
        Grid grid = grid(shape, ranks);
        int lines = Math.min(grid.rows() - 1, 1) + Math.min(grid.cols() - 1, 1);
        return grid.work(lines * panels(grid), grid.sharedStripBytes());
    }

    @Override
    protected Grid grid(Shape shape, int ranks) {
        return Grid.squarest(shape, ranks);
    }

    @Override
    protected long inputCells(Grid grid) {
        long depth = Math.ceilDiv(grid.shape().k(), panels(grid));
        return PanelBroadcast.cells(panels(grid), depth * grid.blockRows(), grid.cols())
                + PanelBroadcast.cells(panels(grid), depth * grid.blockCols(), grid.rows());
    }

    @Override
    protected RankKernel share(GridRank seat, Settings settings) {
        return new Rank(seat);
    }

    /** However short k is, every rank of a line gets a panel to hold if there can be one for each. */
    private static int panels(Grid grid) {
        int k = grid.shape().k();
        return Math.clamp(Math.max(grid.rows(), grid.cols()), Math.ceilDiv(k, DEPTH), k);
    }

    private static final class Rank implements RankKernel {
        private final Communicator group;
        private final int k;
        private final int panels;
        private final PanelBroadcast a;
        private final PanelBroadcast b;
        private final LocalGemm gemm;

        Rank(GridRank seat) {
            group = seat.group();
            k = seat.shape().k();
            panels = panels(seat.grid());
            Region block = seat.block();
            List<InputSlice> ofA = new ArrayList<>(), ofB = new ArrayList<>();
            for (int p = 0; p < panels; p++) {
                ofA.add(InputSlice.of(Input.A, new Region(block.firstRow(), firstK(p), block.rows(), depth(p))));
                ofB.add(InputSlice.of(Input.B, new Region(firstK(p), block.firstCol(), depth(p), block.cols())));
            }
            a = new PanelBroadcast(seat, seat.gridRow(), ofA, seat::allocate);
            b = new PanelBroadcast(seat, seat.gridColumn(), ofB, seat::allocate);
            gemm = new LocalGemm(seat, Math.ceilDiv(k, panels));
        }

        @Override
        public TwoSmallest run() {
            TwoSmallest search = new TwoSmallest();
            group.phase(DISTRIBUTION);
            Request moving = start(0);
            for (int p = 0; p < panels; p++) {
                group.phase(DISTRIBUTION);
                moving.await();
                if (p + 1 < panels) {
                    moving = start(p + 1);
                }
                group.phase(COMPUTE);
                search = gemm.addPanel(a.get(p), b.get(p), firstK(p), depth(p));
            }
            return search;
        }

        @Override
        public String detail() {
            return LocalGemm.detail();
        }

        @Override
        public void close() {
            gemm.close();
        }

        private Request start(int panel) {
            return group.all(List.of(a.start(panel), b.start(panel)));
        }

        private int firstK(int panel) {
            return Ints.shareStart(k, panels, panel);
        }

        private int depth(int panel) {
            return firstK(panel + 1) - firstK(panel);
        }
    }
}
