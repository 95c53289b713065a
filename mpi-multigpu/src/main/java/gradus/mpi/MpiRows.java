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
import gradus.mpi.grid.RankKernel;
import gradus.mpi.grid.RankVariant;
import gradus.ranks.comm.Collectives;
import gradus.ranks.comm.Comm;
import java.lang.foreign.MemorySegment;

/**
 * The first MPI program: scatter the rows of A, broadcast B, multiply, and reduce the minima.
 *
 * <p>Removes: the single machine. Ranks share no memory, so they may be anywhere. Every rank runs the same code, and
 * only its number tells it which rows are its own.
 *
 * <p>Next bottleneck: B. Every rank holds all of it and waits for all of it, so neither a rank's memory nor its
 * messages shrink as ranks are added.
 *
 * <p>{@code ./gradus bench matmul --variants mpi-rows,mpi --sizes 4000 --ranks 1,2,4}
 */
public final class MpiRows extends RankVariant {
    private static final int ROOT = 0;

    /** The program that every rank runs. */
    private static final class Program implements RankKernel {
        private final GridRank me;
        private final Comm world;
        private final MemorySegment a;
        private final MemorySegment b;
        private final LocalGemm gemm;

        Program(GridRank me) {
            this.me = me;
            world = me.world();
            a = me.allocate(me.rowsOfA().bytes());
            b = me.allocate(me.columnsOfB().bytes()); // A rank makes whole rows of C, so it needs every column of B.
            gemm = me.openGemm(me.shape().k());
        }

        /** 1. Scatter. Each rank gets its own rows of A, and only the root gets B. */
        @Override
        public void scatter(Scatter inputs) {
            inputs.receive(me.rowsOfA(), a);
            if (world.rank() == ROOT) {
                inputs.receive(me.columnsOfB(), b);
            }
        }

        @Override
        public TwoSmallest run() {
            // 2. Broadcast. All ranks make the same call: the root sends its b, and the others receive into theirs.
            world.phase(DISTRIBUTION);
            Collectives.broadcast(world, b, ROOT);

            // 3. Multiply. A rank now has all that its rows of C need, so it sends nothing until they are done.
            world.phase(COMPUTE);
            TwoSmallest mine = gemm.addPanel(a, b, 0, me.shape().k());

            // 4. Reduce. The two smallest cells of C are among the ranks' own two smallest, so C itself need not move.
            world.phase(REDUCTION);
            return Collectives.allReduce(world, mine);
        }
    }

    @Override
    public Rung rung() {
        return new Rung("mpi-rows", Tier.MPI, 10, "scatter the rows of A and broadcast B");
    }

    @Override
    protected Grid grid(Shape shape, int ranks) {
        return Grid.ofRows(shape, ranks);
    }

    @Override
    protected RankKernel kernel(GridRank rank, Settings settings) {
        return new Program(rank);
    }

    // What a rank holds and waits for, for the check of memory and the scaling model.

    @Override
    protected long inputCells(Grid grid) {
        return grid.stripOfA() + grid.stripOfB();
    }

    @Override
    public Work work(Shape shape, int ranks) {
        Grid grid = grid(shape, ranks);
        return grid.work(grid.treeDepth(), (double) grid.treeDepth() * grid.stripOfB() * Float.BYTES);
    }
}
