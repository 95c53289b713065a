package gradus.mpi;

import static gradus.core.matmul.DistributedJob.COLLECTION;
import static gradus.core.matmul.DistributedJob.COMPUTE;

import gradus.core.Ints;
import gradus.core.Rung;
import gradus.core.Settings;
import gradus.core.Tier;
import gradus.core.matmul.Shape;
import gradus.core.matmul.TwoSmallest;
import gradus.cuda.matmul.DeviceProduct;
import gradus.cuda.matmul.GpuBlock;
import gradus.cuda.matmul.Multiplier;
import gradus.cuda.matmul.ProductArgs;
import gradus.gpu.Gpu;
import gradus.gpu.Transfers;
import gradus.mpi.internal.matmul.Devices;
import gradus.mpi.internal.matmul.Grid;
import gradus.mpi.internal.matmul.GridRank;
import gradus.mpi.internal.matmul.InputSlice;
import gradus.mpi.internal.matmul.InputSlice.Input;
import gradus.mpi.internal.matmul.PanelBroadcast;
import gradus.mpi.internal.matmul.PinnedMemory;
import gradus.mpi.internal.matmul.RankKernel;
import gradus.mpi.internal.matmul.RankVariant;
import gradus.mpi.internal.matmul.Region;
import gradus.ranks.comm.Collectives;
import gradus.ranks.comm.Communicator;
import gradus.ranks.comm.Request;
import java.util.List;
import java.util.Optional;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;

/**
 * The grid of {@code mpi} with each rank on a GPU, which it picks by its number on its host.
 *
 * <p>Removes: the limit of one host's GPUs. A GPU kernel wants all of k at once, so here the panels are runs of rows.
 * First a grid column passes round its strip of B, then a grid row its strip of A. Each panel arrives in pinned memory,
 * and goes up to the GPU. The GPU multiplies it while the next one moves.
 *
 * <p>Next bottleneck: distribution, by far. A GPU multiplies a panel in a fraction of the time that MPI takes to bring
 * it, so this can be slower than one GPU without MPI. The phases show by how much.
 *
 * <p>{@code ./gradus matmul --variant mpi-gpu --size 16000 --ranks 4}
 */
public final class MpiGpu extends RankVariant {
    /** 16 MiB: at k = 8192, enough rows for a tile on every multiprocessor of an H100. */
    private static final int PANEL_CELLS = 4 << 20;

    @Override
    public Rung rung() {
        return new Rung("mpi-gpu", Tier.MPI_GPU, 10, "give each rank of the grid a GPU");
    }

    @Override
    public Work work(Shape shape, int ranks) {
        Grid grid = grid(shape, ranks);
        return grid.work(grid.sharedStripBytes() / Float.BYTES / PANEL_CELLS, grid.sharedStripBytes());
    }

    @Override
    protected Optional<String> kernelObstacle(Settings settings) {
        return Devices.obstacle(settings);
    }

    @Override
    protected int defaultRanks(Settings settings) {
        return Devices.obstacle(settings).isEmpty() ? Devices.of(settings).size() : 1;
    }

    @Override
    protected Grid grid(Shape shape, int ranks) {
        return Grid.squarest(shape, ranks);
    }

    @Override
    protected long inputCells(Grid grid) {
        return keptCells(grid.stripOfA(), grid.cols()) + keptCells(grid.stripOfB(), grid.rows());
    }

    @Override
    protected RankKernel share(GridRank seat, Settings settings) {
        return new Rank(seat, openDevice(seat, settings));
    }

    private static long keptCells(long strip, int ranks) {
        int panels = panels(strip, ranks);
        return PanelBroadcast.cells(panels, Math.ceilDiv(strip, panels), ranks);
    }

    private static int panels(long cells, int ranks) {
        return (int) Math.clamp(ranks, Math.ceilDiv(cells, PANEL_CELLS), cells);
    }

    /** Every rank checks the room for all who share its GPU, before any of them takes some. */
    private static DeviceProduct openDevice(GridRank seat, Settings settings) {
        Communicator group = seat.group();
        List<Integer> devices = Devices.of(settings);
        Gpu gpu = Gpu.of(settings, devices.get(group.localRank() % devices.size()));
        long sharers = IntStream.range(0, group.localSize())
                .filter(local -> devices.get(local % devices.size()) == gpu.ordinal())
                .count();
        Region block = seat.block();
        Shape own = new Shape(block.rows(), block.cols(), seat.shape().k());
        gpu.requireFree("A " + seat.shape() + " product", sharers * own.bytes());
        Collectives.barrier(group);
        GpuBlock place = new GpuBlock(
                own, block.firstRow(), block.firstCol(), seat.shape().n());
        return new DeviceProduct(gpu, place, Devices.KERNEL, settings.timeout());
    }

    private static final class Rank implements RankKernel {
        private final GridRank seat;
        private final DeviceProduct device;
        private final ProductArgs whole;
        private final PinnedMemory pinned;
        private final PanelBroadcast a;
        private final PanelBroadcast b;

        Rank(GridRank seat, DeviceProduct device) {
            this.seat = seat;
            this.device = device;
            whole = device.whole();
            pinned = new PinnedMemory(seat, device);
            Region block = seat.block();
            try {
                a = relay(seat.gridRow(), Input.A, new Region(block.firstRow(), 0, block.rows(), whole.k()));
                b = relay(seat.gridColumn(), Input.B, new Region(0, block.firstCol(), whole.k(), block.cols()));
                download(); // The first one starts threads and pins their buffers, which belongs to start-up.
            } catch (RuntimeException e) {
                device.close();
                throw e;
            }
        }

        @Override
        public TwoSmallest multiply() {
            stream(b, whole.b(), _ -> {});
            device.queueBegin();
            int[] queued = {0};
            stream(a, whole.a(), cells -> {
                int rows = (int) (cells / whole.k());
                int ready = rows == whole.m() ? rows : rows - rows % Multiplier.PANEL_ALIGNMENT;
                if (ready > queued[0]) {
                    device.queueRows(queued[0], ready - queued[0]);
                    queued[0] = ready;
                }
            });
            seat.group().phase(COMPUTE);
            device.queueEnd();
            TwoSmallest search = device.await();
            fetch();
            return search;
        }

        @Override
        public void load() {
            stream(b, whole.b(), _ -> {});
            stream(a, whole.a(), _ -> {});
        }

        @Override
        public TwoSmallest run() {
            device.queueAll();
            return device.await();
        }

        @Override
        public void fetch() {
            seat.group().phase(COLLECTION);
            download();
        }

        @Override
        public void poison() {
            device.workspace().stream().fill(whole.c(), Float.floatToIntBits(Float.NaN), seat.c().length);
            device.workspace().stream().await("clearing C", device.timeout());
        }

        @Override
        public int gpu() {
            return device.workspace().gpu().ordinal();
        }

        @Override
        public String detail() {
            return device.detail();
        }

        @Override
        public void close() {
            device.close();
        }

        /** Brings a strip to the device, and tells {@code queueWork} each time how many of its cells are there. */
        private void stream(PanelBroadcast strip, long address, LongConsumer queueWork) {
            Request moving = strip.start(0);
            long bytes = 0;
            for (int p = 0; p < strip.panels(); p++) {
                moving.await();
                if (p + 1 < strip.panels()) {
                    moving = strip.start(p + 1);
                }
                pinned.upload(strip.get(p), address + bytes);
                bytes += strip.get(p).byteSize();
                queueWork.accept(bytes / Float.BYTES);
            }
        }

        private void download() {
            try (Transfers transfers = device.transfers()) {
                transfers.download(whole.c(), seat.c(), 0, seat.c().length).await();
            }
        }

        private PanelBroadcast relay(Communicator line, Input input, Region strip) {
            int count = panels(strip.cells(), line.size());
            List<InputSlice> panels = IntStream.range(0, count)
                    .mapToObj(p -> {
                        int first = Ints.shareStart(strip.cells(), count, p);
                        return new InputSlice(
                                input, strip, first, Ints.shareStart(strip.cells(), count, p + 1) - first);
                    })
                    .toList();
            return new PanelBroadcast(seat, line, panels, pinned::allocate);
        }
    }
}
