package gradus.mpi.grid;

import gradus.core.Settings;
import gradus.cuda.matmul.DeviceProduct;
import gradus.cuda.matmul.GpuBlock;
import gradus.cuda.matmul.ProductArgs;
import gradus.gpu.DeviceArena;
import gradus.gpu.Gpu;
import gradus.gpu.Transfers;
import gradus.ranks.comm.Collectives;
import gradus.ranks.comm.Comm;
import java.lang.foreign.MemorySegment;
import java.util.stream.IntStream;

/** One rank's GPU, with room for its strips of A and B and its block of C, and pinned buffers through which to fill it. */
public final class RankGpu {
    private final GridRank rank;
    private final DeviceProduct product;

    /** A stream of its own, so that an upload does not queue behind the kernels. */
    private final DeviceArena uploads;

    /** Each rank checks the room for all who share its GPU, before any takes some. */
    RankGpu(GridRank rank, Settings settings) {
        this.rank = rank;
        Comm world = rank.world();
        Gpu gpu = Devices.ofRank(world.localRank(), settings);
        long sharers = IntStream.range(0, world.localSize())
                .filter(local -> Devices.ofRank(local, settings).equals(gpu))
                .count();
        GpuBlock block = rank.grid().gpuBlock(world.rank());
        gpu.requireFree(
                "A " + rank.shape() + " product", sharers * block.shape().bytes());
        Collectives.barrier(world);
        product = new DeviceProduct(gpu, block, Devices.KERNEL, settings.timeout());
        uploads = new DeviceArena(gpu, settings.timeout());
        product.workspace().onClose(uploads::close);
    }

    public DeviceProduct product() {
        return product;
    }

    /** A buffer that MPI can fill and the GPU can empty, with no copy between the two. */
    public MemorySegment allocatePinned(long bytes) {
        return rank.adopt(uploads.pin(bytes));
    }

    /** Copies some rows of a strip from a pinned buffer to their place. Returns when the buffer may be filled again. */
    public void upload(Submatrix panel, MemorySegment cells) {
        ProductArgs whole = product.whole();
        long address = panel.matrix() == Submatrix.Of.A
                ? whole.a()
                        + Transfers.bytes(
                                (long) (panel.firstRow() - rank.blockOfC().firstRow()) * panel.cols())
                : whole.b() + Transfers.bytes((long) panel.firstRow() * panel.cols());
        uploads.stream().upload(cells, address);
        uploads.await("uploading");
    }

    /** Brings the block of C to {@link GridRank#c}. */
    public void download() {
        uploads.transfer(transfers -> transfers.download(product.whole().c(), rank.c(), 0, rank.c().length));
    }

    void poison() {
        product.workspace().stream().fill(product.whole().c(), Float.floatToIntBits(Float.NaN), rank.c().length);
        product.workspace().await("clearing C");
    }
}
