package gradus.mpi.grid;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import gradus.core.matmul.DistributedJob.Digest;
import gradus.core.matmul.Matrix;
import gradus.core.matmul.Product;
import gradus.core.matmul.TwoSmallest;
import gradus.cuda.matmul.DeviceProduct;
import gradus.ranks.comm.Collectives;
import gradus.simd.gemm.MicroKernel;
import java.io.Serializable;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;

/** What a rank holds for a {@link RankJob}: its place in the grid, and the rung's kernel. */
record MatmulRank(GridRank place, RankKernel kernel) {

    static final int NO_GPU = -1;

    /** What the caller learns when a rank is ready. */
    record Ready(List<Submatrix> inputs, long bytes, int gpu, String detail) implements Serializable {}

    Ready ready() {
        Collectives.allReduce(place.world(), new TwoSmallest()); // The first message loads and links its code.
        Optional<DeviceProduct> gpu = place.gpu().map(RankGpu::product);
        return new Ready(
                List.copyOf(inputs().keySet()),
                place.bytes(),
                gpu.map(product -> product.workspace().gpu().ordinal()).orElse(NO_GPU),
                gpu.map(DeviceProduct::detail).orElseGet(MicroKernel::describe));
    }

    /** The cells that this rank starts with, and their memory. */
    Map<Submatrix, MemorySegment> inputs() {
        Map<Submatrix, MemorySegment> inputs = new LinkedHashMap<>();
        kernel.scatter(inputs::put);
        return inputs;
    }

    /** Fills C with NaN, so that a cell which the next product skips is seen. */
    void poison() {
        Arrays.fill(place.c(), Float.NaN);
        place.gpu().ifPresent(RankGpu::poison);
    }

    Digest digest() {
        float[] c = place.c();
        return new Digest(
                inputs().values().stream().mapToInt(MatmulRank::hash).sum(),
                hash(MemorySegment.ofArray(c)),
                IntStream.range(0, c.length).filter(i -> Float.isNaN(c[i])).count());
    }

    /** The block of C, as a product of its own. */
    Product block() {
        return Product.of(new Matrix(place.blockOfC().rows(), place.blockOfC().cols(), place.c()));
    }

    private static int hash(MemorySegment cells) {
        CRC32C checksum = new CRC32C();
        byte[] chunk = new byte[16 * 1024];
        for (long at = 0; at < cells.byteSize(); at += chunk.length) {
            int bytes = (int) Math.min(chunk.length, cells.byteSize() - at);
            MemorySegment.copy(cells, JAVA_BYTE, at, chunk, 0, bytes);
            checksum.update(chunk, 0, bytes);
        }
        return (int) checksum.getValue();
    }
}
