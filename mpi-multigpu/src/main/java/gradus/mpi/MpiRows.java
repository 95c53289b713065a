package gradus.mpi;

import static gradus.core.matmul.DistributedJob.COMPUTE;
import static gradus.core.matmul.DistributedJob.DISTRIBUTION;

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
import gradus.mpi.internal.matmul.RankKernel;
import gradus.mpi.internal.matmul.RankVariant;
import gradus.mpi.internal.matmul.Region;
import gradus.ranks.comm.Collectives;
import gradus.ranks.comm.Communicator;
import java.lang.foreign.MemorySegment;

/**
 * The first MPI program: scatter the rows of A, broadcast B, multiply, and reduce the minima.
 *
 * <p>Removes: the single machine. Ranks share no memory, so they may be anywhere. Each is sent its rows of A, or makes
 * them from the seed, and B comes from rank 0.
 *
 * <p>Next bottleneck: B. Every rank holds all of it and waits for all of it, so neither a rank's memory nor its
 * messages shrink as ranks are added.
 *
 * <p>{@code ./gradus bench matmul --variants mpi-rows,mpi --sizes 4000 --ranks 1,2,4}
 */
public final class MpiRows extends RankVariant {
    private static final int ROOT = 0;

    @Override
    public Rung rung() {
        return new Rung("mpi-rows", Tier.MPI, 10, "scatter the rows of A and broadcast B");
    }

    @Override
    public Work work(Shape shape, int ranks) {
        Grid grid = grid(shape, ranks);
        return grid.work(grid.treeDepth(), (double) grid.treeDepth() * grid.stripOfB() * Float.BYTES);
    }

    @Override
    protected Grid grid(Shape shape, int ranks) {
        return Grid.ofRows(shape, ranks);
    }

    @Override
    protected long inputCells(Grid grid) {
        return grid.stripOfA() + grid.stripOfB();
    }

    @Override
    protected RankKernel share(GridRank seat, Settings settings) {
        return new Rank(seat);
    }

    private static final class Rank implements RankKernel {
        private final Communicator group;
        private final int k;
        private final MemorySegment rowsOfA;
        private final MemorySegment b;
        private final LocalGemm gemm;

        Rank(GridRank seat) {
            group = seat.group();
            k = seat.shape().k();
            Region block = seat.block();
            rowsOfA = seat.hold(InputSlice.of(Input.A, new Region(block.firstRow(), 0, block.rows(), k)));
            InputSlice allOfB = InputSlice.of(Input.B, new Region(0, 0, k, block.cols()));
            b = group.rank() == ROOT ? seat.hold(allOfB) : seat.allocate(allOfB.bytes());
            gemm = new LocalGemm(seat, k);
        }

        @Override
        public TwoSmallest run() {
            group.phase(DISTRIBUTION);
            Collectives.broadcast(group, b, ROOT);
            group.phase(COMPUTE);
            return gemm.addPanel(rowsOfA, b, 0, k);
        }

        @Override
        public String detail() {
            return LocalGemm.detail();
        }

        @Override
        public void close() {
            gemm.close();
        }
    }
}
