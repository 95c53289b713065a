package gradus.mpi.grid;

import gradus.core.Settings;
import gradus.core.matmul.Shape;
import gradus.cuda.matmul.DeviceProduct;
import gradus.cuda.matmul.GpuBlock;
import gradus.gpu.DeviceArena;
import gradus.gpu.Gpu;
import gradus.gpu.Transfers;
import gradus.ranks.comm.Collectives;
import gradus.ranks.comm.Comm;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.stream.IntStream;

/** One rank's GPU, with room for its strips of A and B and its block of C, and pinned buffers through which to fill it. */
public final class RankGpu {
    private final GridRank rank;
    private final DeviceProduct product;

    /** A stream of its own, so that an upload does not queue behind the kernels. */
    private final DeviceArena uploads;

    /** The ranks of a host take its GPUs in turn. Each checks the room for all who share its GPU, before any takes some. */
    RankGpu(GridRank rank, Settings settings) {
        this.rank = rank;
        Comm world = rank.world();
        List<Integer> devices = Devices.of(settings);
        Gpu gpu = Gpu.of(settings, devices.get(world.localRank() % devices.size()));
        long sharers = IntStream.range(0, world.localSize())
                .filter(local -> devices.get(local % devices.size()) == gpu.ordinal())
                .count();
        Submatrix block = rank.blockOfC();
        Shape own = new Shape(block.rows(), block.cols(), rank.shape().k());
        gpu.requireFree("A " + rank.shape() + " product", sharers * own.bytes());
        Collectives.barrier(world);
        GpuBlock place = new GpuBlock(
                own, block.firstRow(), block.firstCol(), rank.shape().n());
        product = new DeviceProduct(gpu, place, Devices.KERNEL, settings.timeout());
        uploads = new DeviceArena(gpu);
        product.workspace().onClose(uploads::close);
    }

    public DeviceProduct product() {
        return product;
    }

    /** A buffer that MPI can fill and the GPU can empty, with no copy between the two. */
    public MemorySegment allocatePinned(long bytes) {
        return rank.adopt(uploads.pin(bytes).segment());
    }

    /** Copies some rows of a strip from a pinned buffer to their place. Returns when the buffer may be filled again. */
    public void upload(Submatrix panel, MemorySegment cells) {
        long address = panel.matrix() == Submatrix.Of.A
                ? product.whole().a()
                        + (long) (panel.firstRow() - rank.blockOfC().firstRow()) * panel.cols() * Float.BYTES
                : product.whole().b() + (long) panel.firstRow() * panel.cols() * Float.BYTES;
        uploads.stream().copy(cells.address(), address, cells.byteSize());
        uploads.stream().await("uploading", product.timeout());
    }

    /** Brings the block of C to {@link GridRank#c}. */
    public void download() {
        try (Transfers transfers = product.transfers()) {
            transfers
                    .download(product.whole().c(), rank.c(), 0, rank.c().length)
                    .await();
        }
    }

    void poison() {
        product.workspace().stream().fill(product.whole().c(), Float.floatToIntBits(Float.NaN), rank.c().length);
        product.workspace().stream().await("clearing C", product.timeout());
    }
}
