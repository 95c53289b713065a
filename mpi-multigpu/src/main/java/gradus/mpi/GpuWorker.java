package gradus.mpi;

import static gradus.core.matmul.DistributedJob.COLLECTION;
import static gradus.core.matmul.DistributedJob.COMPUTE;
import static gradus.core.matmul.DistributedJob.DISTRIBUTION;

import gradus.core.Ints;
import gradus.core.Settings;
import gradus.core.matmul.Shape;
import gradus.core.matmul.TwoSmallest;
import gradus.cuda.matmul.DeviceProduct;
import gradus.cuda.matmul.GpuBlock;
import gradus.cuda.matmul.HostArrays;
import gradus.cuda.matmul.Multiplier;
import gradus.cuda.matmul.Phases;
import gradus.cuda.matmul.ProductArgs;
import gradus.gpu.Gpu;
import gradus.gpu.GpuStream;
import gradus.gpu.Transfers;
import gradus.gpu.Transfers.Pending;
import gradus.mpi.grid.Devices;
import gradus.mpi.grid.Grid;
import gradus.mpi.grid.Submatrix;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;

/** One of {@link MultiGpu}'s workers: its rows of A and C, its copy of B, and the slice of B that it brings in. */
final class GpuWorker implements AutoCloseable {
    /** The most panels of all workers together. The first upload and the last download overlap nothing. */
    private static final int PANELS = 16;

    /** Fewer cells than this in a panel of C leave multiprocessors of an H100 without a tile. */
    private static final int FEWEST_PANEL_CELLS = 2 << 20;

    private static final int UPLOADS_AHEAD = 2;

    private final DeviceProduct device;
    private final ProductArgs own;
    private final int firstRow;
    private final int panelRows;
    private final int sliceStart;
    private final int sliceCells;
    private final Phases clock = new Phases();

    private GpuWorker(Gpu gpu, Grid grid, int number, Duration timeout) {
        Shape shape = grid.shape();
        Submatrix block = grid.block(number);
        device = new DeviceProduct(gpu, GpuBlock.rows(shape, block.firstRow(), block.rows()), Devices.KERNEL, timeout);
        own = device.whole();
        firstRow = block.firstRow();
        int wanted = Math.max(Math.ceilDiv(shape.m(), PANELS), FEWEST_PANEL_CELLS / shape.n());
        panelRows = Ints.roundUp(wanted, Multiplier.PANEL_ALIGNMENT);
        sliceStart = Ints.shareStart(shape.k() * shape.n(), grid.size(), number);
        sliceCells = Ints.shareStart(shape.k() * shape.n(), grid.size(), number + 1) - sliceStart;
    }

    /** A worker for each device that gets a row. Refuses a product unless every GPU has room for all of its workers. */
    static List<GpuWorker> open(Shape shape, Settings settings) {
        List<Integer> devices = Devices.of(settings);
        Grid grid = Grid.ofRows(shape, devices.size());
        List<Gpu> gpus = devices.subList(0, grid.size()).stream()
                .map(device -> Gpu.of(settings, device))
                .toList();
        long bytesEach = new Shape(grid.blockRows(), shape.n(), shape.k()).bytes();
        for (Gpu gpu : Set.copyOf(gpus)) {
            gpu.requireFree("A " + shape + " product", Collections.frequency(gpus, gpu) * bytesEach);
            // Without it, the driver takes a copy between two GPUs through host memory: slower, but as right.
            Set.copyOf(gpus).forEach(gpu::openAccessTo);
        }
        List<GpuWorker> workers = new ArrayList<>();
        try {
            gpus.forEach(gpu -> workers.add(new GpuWorker(gpu, grid, workers.size(), settings.timeout())));
        } catch (RuntimeException e) {
            workers.forEach(GpuWorker::close);
            throw e;
        }
        return List.copyOf(workers);
    }

    void uploadSlice(float[] b) {
        try (Transfers transfers = device.transfers()) {
            transfers.upload(b, sliceStart, sliceIn(own), sliceCells).await();
        }
        clock.charge(DISTRIBUTION);
    }

    /** Takes the other workers' slices of B from their GPUs. */
    void copySlices(List<GpuWorker> workers) {
        GpuStream stream = device.workspace().stream();
        for (GpuWorker peer : workers) {
            if (!peer.equals(this) && peer.sliceCells > 0) {
                stream.copy(peer.sliceIn(peer.own), peer.sliceIn(own), (long) peer.sliceCells * Float.BYTES);
            }
        }
        stream.await("copying B from its peers", device.timeout());
        clock.charge(DISTRIBUTION);
    }

    /** While one panel is multiplied, the next ones go up and the last one comes down. */
    TwoSmallest multiply(HostArrays host) {
        int panels = Math.ceilDiv(own.m(), panelRows);
        try (Transfers transfers = device.transfers()) {
            List<Pending> uploads = new ArrayList<>();
            device.queueBegin();
            for (int panel = 0; panel < panels; panel++) {
                for (int next = uploads.size(); next < Math.min(panels, panel + 1 + UPLOADS_AHEAD); next++) {
                    uploads.add(upload(transfers, host, next * panelRows, rowsOf(next)));
                }
                uploads.get(panel).await();
                clock.charge(DISTRIBUTION);
                device.queueRows(panel * panelRows, rowsOf(panel));
                device.workspace().stream().await("multiplying", device.timeout());
                download(transfers, host, panel * panelRows, rowsOf(panel));
                clock.charge(COMPUTE);
            }
            device.queueEnd();
            TwoSmallest search = device.await();
            transfers.awaitAll();
            clock.charge(COLLECTION);
            return search;
        }
    }

    void load(HostArrays host) {
        try (Transfers transfers = device.transfers()) {
            upload(transfers, host, 0, own.m()).await();
        }
        clock.charge(DISTRIBUTION);
    }

    TwoSmallest run() {
        device.queueAll();
        TwoSmallest search = device.await();
        clock.charge(COMPUTE);
        return search;
    }

    void fetch(HostArrays host) {
        try (Transfers transfers = device.transfers()) {
            download(transfers, host, 0, own.m());
            transfers.awaitAll();
        }
        clock.charge(COLLECTION);
    }

    Gpu gpu() {
        return device.workspace().gpu();
    }

    long bytes() {
        return new Shape(own.m(), own.n(), own.k()).bytes();
    }

    Phases clock() {
        return clock;
    }

    @Override
    public void close() {
        device.close();
    }

    private Pending upload(Transfers transfers, HostArrays host, int first, int rows) {
        return transfers.upload(
                host.a(), (firstRow + first) * own.k(), own.rows(first, rows).a(), rows * own.k());
    }

    private void download(Transfers transfers, HostArrays host, int first, int rows) {
        transfers.download(own.rows(first, rows).c(), host.c(), (firstRow + first) * own.n(), rows * own.n());
    }

    private int rowsOf(int panel) {
        return Math.min(panelRows, own.m() - panel * panelRows);
    }

    /** The address of this worker's slice in some worker's B. */
    private long sliceIn(ProductArgs product) {
        return product.b() + (long) sliceStart * Float.BYTES;
    }
}
