package gradus.mpi;

import gradus.core.Ints;
import gradus.core.Settings;
import gradus.core.matmul.DistributedJob;
import gradus.core.matmul.Shape;
import gradus.cuda.matmul.DeviceProduct;
import gradus.cuda.matmul.GpuBlock;
import gradus.cuda.matmul.Phases;
import gradus.cuda.matmul.Pipeline;
import gradus.gpu.Gpu;
import gradus.gpu.GpuStream;
import gradus.gpu.Transfers;
import gradus.mpi.grid.Devices;
import gradus.mpi.grid.Grid;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One of {@link MultiGpu}'s workers: its rows of A and C, its copy of B, and the slice of B that it brings in. */
final class GpuWorker implements AutoCloseable {
    private final DeviceProduct device;
    private final Pipeline pipeline;
    private final int sliceStart;
    private final int sliceCells;

    private GpuWorker(Gpu gpu, Grid grid, int number, Duration timeout) {
        Shape shape = grid.shape();
        GpuBlock block = grid.gpuBlock(number);
        device = new DeviceProduct(gpu, block, Devices.KERNEL, timeout);
        pipeline = new Pipeline(device, shape, block.firstRow(), /* uploadsB= */ false);
        sliceStart = Ints.shareStart(shape.k() * shape.n(), grid.size(), number);
        sliceCells = Ints.shareStart(shape.k() * shape.n(), grid.size(), number + 1) - sliceStart;
    }

    /** A worker for each device that gets a row. Refuses a product unless every GPU has room for all of its workers. */
    static List<GpuWorker> open(Shape shape, Settings settings) {
        List<Gpu> devices = Devices.of(settings);
        Grid grid = Grid.ofRows(shape, devices.size());
        List<Gpu> gpus = devices.subList(0, grid.size());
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

    /** Takes this worker's slice of B from the host. */
    void uploadSlice(float[] b) {
        device.workspace().transfer(transfers -> transfers.upload(b, sliceStart, sliceOn(this), sliceCells));
        pipeline.clock().charge(Phases.UPLOAD);
    }

    /** Takes the other workers' slices of B from their GPUs. */
    void copySlices(List<GpuWorker> workers) {
        GpuStream stream = device.workspace().stream();
        for (GpuWorker peer : workers) {
            if (!peer.equals(this) && peer.sliceCells > 0) {
                stream.copy(peer.sliceOn(peer), peer.sliceOn(this), Transfers.bytes(peer.sliceCells));
            }
        }
        device.workspace().await("copying B from its peers");
        pipeline.clock().charge(Phases.UPLOAD);
    }

    /** Moves and multiplies this worker's rows, as on a single GPU. */
    Pipeline pipeline() {
        return pipeline;
    }

    Gpu gpu() {
        return device.workspace().gpu();
    }

    long bytes() {
        return device.whole().shape().bytes();
    }

    /** The clock's seconds, under the names that every distributed job gives its phases. */
    Map<String, Double> phases() {
        Map<String, Double> seconds = new HashMap<>(pipeline.phases());
        seconds.put(DistributedJob.DISTRIBUTION, seconds.remove(Phases.UPLOAD));
        seconds.put(DistributedJob.COLLECTION, seconds.remove(Phases.DOWNLOAD));
        return seconds;
    }

    @Override
    public void close() {
        device.close();
    }

    /** The address of this worker's slice in some worker's copy of B. */
    private long sliceOn(GpuWorker worker) {
        return worker.device.whole().b() + Transfers.bytes(sliceStart);
    }
}
