package gradus.mpi;

import static gradus.core.matmul.DistributedJob.COLLECTION;
import static gradus.core.matmul.DistributedJob.COMPUTE;
import static gradus.core.matmul.DistributedJob.REDUCTION;

import gradus.core.Rung;
import gradus.core.Settings;
import gradus.core.Tier;
import gradus.core.matmul.Shape;
import gradus.core.matmul.TwoSmallest;
import gradus.cuda.matmul.DeviceProduct;
import gradus.cuda.matmul.Multiplier;
import gradus.mpi.grid.Devices;
import gradus.mpi.grid.Grid;
import gradus.mpi.grid.GridRank;
import gradus.mpi.grid.Panels;
import gradus.mpi.grid.RankGpu;
import gradus.mpi.grid.RankKernel;
import gradus.mpi.grid.RankVariant;
import gradus.mpi.grid.Submatrix;
import gradus.ranks.comm.Collectives;
import gradus.ranks.comm.Comm;
import gradus.ranks.comm.Request;
import java.util.Optional;
import java.util.function.IntConsumer;

/**
 * The grid of {@code mpi} with a GPU for each rank, and a pipeline: while the GPU multiplies one panel, MPI brings the
 * next.
 *
 * <p>Removes: the limit of one host's GPUs. A GPU kernel wants all of k at once, so here a panel is some rows of a strip.
 * First a grid column passes round its strip of B, and then a grid row its strip of A. Each panel arrives in pinned
 * memory, from which the GPU can fetch it with no further copy.
 *
 * <p>Next bottleneck: distribution, by far. A GPU multiplies a panel in a fraction of the time that MPI takes to bring
 * it, so this can be slower than one GPU without MPI. The phases show by how much.
 *
 * <p>{@code ./gradus matmul --variant mpi-gpu --size 16000 --ranks 4}
 */
public final class MpiGpu extends RankVariant {
    /** 16 MiB: at k = 8192, enough rows for a tile on every multiprocessor of an H100. */
    private static final int PANEL_CELLS = 4 << 20;

    /** The program that every rank runs. */
    private static final class Program implements RankKernel {
        private final GridRank me;
        private final RankGpu gpu;
        private final DeviceProduct product;
        private final Panels a;
        private final Panels b;

        Program(GridRank me, RankGpu gpu) {
            this.me = me;
            this.gpu = gpu;
            product = gpu.product();
            a = pinnedPanels(me.gridRow(), me.rowsOfA());
            b = pinnedPanels(me.gridColumn(), me.columnsOfB());
            gpu.download(); // The first download starts threads and pins their buffers, which belongs to start-up.
        }

        @Override
        public void scatter(Scatter inputs) {
            a.receiveOwn(inputs);
            b.receiveOwn(inputs);
        }

        @Override
        public TwoSmallest multiply() {
            // Every row of C needs all of the strip of B, so nothing can be multiplied until that is on the GPU.
            passRound(me.gridColumn(), b, _ -> {});

            // A row of C needs only its own row of A. The kernels are only queued, so the next panel need not wait.
            product.queueBegin();
            passRound(me.gridRow(), a, p -> {
                int first = readyRows(p - 1), end = readyRows(p);
                if (end > first) {
                    product.queueRows(first, end - first);
                }
            });

            me.world().phase(COMPUTE);
            product.queueEnd();
            TwoSmallest mine = product.await();
            fetch();
            return reduce(mine);
        }

        /** Has each panel's owner broadcast it along the line, and uploads it while the next broadcast is under way. */
        private void passRound(Comm line, Panels strip, IntConsumer onGpu) {
            Request arriving = Collectives.startBroadcast(line, strip.cells(0), strip.owner(0));
            for (int p = 0; p < strip.count(); p++) {
                arriving.await();
                if (p + 1 < strip.count()) {
                    arriving = Collectives.startBroadcast(line, strip.cells(p + 1), strip.owner(p + 1));
                }
                gpu.upload(strip.place(p), strip.cells(p));
                onGpu.accept(p);
            }
        }

        /** The rows that can be multiplied once A's panel p is there. A launch must start at the edge of a tile. */
        private int readyRows(int p) {
            if (p + 1 == a.count()) {
                return me.rowsOfA().rows();
            }
            int arrived = a.place(p + 1).firstRow() - me.rowsOfA().firstRow();
            return arrived - arrived % Multiplier.PANEL_ALIGNMENT;
        }

        private TwoSmallest reduce(TwoSmallest mine) {
            me.world().phase(REDUCTION);
            return Collectives.allReduce(me.world(), mine);
        }

        private Panels pinnedPanels(Comm line, Submatrix strip) {
            return new Panels(
                    line, strip.splitRows(panels(strip.rows(), strip.cols(), line.size())), gpu::allocatePinned);
        }

        // The same work in three steps with no overlap, so that bench can time the product of data that is on the GPU.

        @Override
        public void load() {
            passRound(me.gridColumn(), b, _ -> {});
            passRound(me.gridRow(), a, _ -> {});
        }

        @Override
        public TwoSmallest run() {
            product.queueAll();
            return reduce(product.await());
        }

        @Override
        public void fetch() {
            me.world().phase(COLLECTION);
            gpu.download();
        }
    }

    /** Enough panels to keep each near its size, and to give every rank of the line one to own. */
    private static int panels(int rows, int cols, int ranks) {
        return (int) Math.min(rows, Math.max(ranks, Math.ceilDiv((long) rows * cols, PANEL_CELLS)));
    }

    @Override
    public Rung rung() {
        return new Rung("mpi-gpu", Tier.MPI_GPU, 10, "give each rank of the grid a GPU");
    }

    @Override
    protected Grid grid(Shape shape, int ranks) {
        return Grid.squarest(shape, ranks);
    }

    @Override
    protected RankKernel kernel(GridRank rank, Settings settings) {
        return new Program(rank, rank.openGpu(settings));
    }

    @Override
    protected Optional<String> kernelObstacle(Settings settings) {
        return Devices.obstacle(settings);
    }

    @Override
    protected int defaultRanks(Settings settings) {
        return Devices.obstacle(settings).isEmpty() ? Devices.of(settings).size() : 1;
    }

    // What a rank holds and waits for, for the check of memory and the scaling model.

    @Override
    protected long inputCells(Grid grid) {
        int k = grid.shape().k();
        return cellsKept(grid.blockRows(), k, grid.cols()) + cellsKept(k, grid.blockCols(), grid.rows());
    }

    private static long cellsKept(int rows, int cols, int ranks) {
        int panels = panels(rows, cols, ranks);
        return Panels.cellsKept(panels, (long) Math.ceilDiv(rows, panels) * cols, ranks);
    }

    @Override
    public Work work(Shape shape, int ranks) {
        Grid grid = grid(shape, ranks);
        return grid.work(grid.sharedStripBytes() / Float.BYTES / PANEL_CELLS, grid.sharedStripBytes());
    }
}
