package gradus.grading.cuda;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import gradus.core.RunFailedException;
import gradus.core.matmul.CellKey;
import gradus.core.matmul.Shape;
import gradus.cuda.matmul.ProductArgs;
import gradus.cuda.matmul.TiledKernel;
import gradus.gpu.DeviceArena;
import gradus.gpu.Gpu;
import gradus.gpu.GpuStream;
import gradus.grading.call.CallChild;
import gradus.grading.call.Invocation;
import gradus.grading.call.Signature.Parameter;
import gradus.grading.child.ChildLoop.Refusal;
import gradus.grading.matmul.MatmulCall;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/** Launches a submission's matmul kernel. The argument is the folder of its compiled code. */
final class KernelChild extends KernelCallee {
    private static final String NAME = "matmul";
    private static final int KEY_BYTES = 2 * Long.BYTES;

    /** No block's sums fit in a multiprocessor beyond this. */
    private static final double LARGEST_TILE = 512 * 512;

    private final Map<Gpu, TiledKernel> tiled = new HashMap<>();

    private KernelChild(Path folder) {
        super(folder);
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        CallChild.serve(new KernelChild(Path.of(args[0])));
    }

    /** The launch takes the same steps as a rung does on resident data. */
    @Override
    Launcher prepare(Invocation call, GuardedArrays arrays) {
        Shape shape = MatmulCall.of(call.arguments()).shape();
        DeviceArena arena = arrays.arena();
        TiledKernel tile = tiled(arena.gpu());
        long minima = arena.allocate("The search", KEY_BYTES);
        MemorySegment keys = arena.pin(KEY_BYTES);
        ProductArgs product = new ProductArgs(
                arrays.address(0),
                arrays.address(1),
                arrays.address(2),
                minima,
                shape.m(),
                shape.n(),
                shape.k(),
                0,
                shape.n());
        return () -> {
            GpuStream stream = arena.stream();
            stream.fill(minima, -1, KEY_BYTES / Integer.BYTES);
            tile.multiply(stream, product);
            stream.download(minima, keys);
            arena.await("running the kernel");
            return Arrays.stream(keys.toArray(JAVA_LONG))
                    .mapToInt(CellKey::index)
                    .toArray();
        };
    }

    /** Enough for one lane to make all of the tile's cells, or for whole warps to work through a tile that overhangs. */
    @Override
    double blockSteps(Invocation call, Gpu gpu) {
        Shape shape = MatmulCall.of(call.arguments()).shape();
        TiledKernel tile = tiled(gpu);
        double cells = (double) Math.min(tile.rows(), shape.m()) * Math.min(tile.cols(), shape.n());
        double wholeTile = Math.min(LARGEST_TILE, (double) tile.rows() * tile.cols());
        return Math.max(40 * cells, 2 * wholeTile) * (shape.k() + 32);
    }

    @Override
    String nameOf(Parameter array) {
        return array.name().toUpperCase(Locale.ROOT);
    }

    private TiledKernel tiled(Gpu gpu) {
        try {
            return tiled.computeIfAbsent(gpu, _ -> TiledKernel.of(kernel(gpu, NAME), NAME));
        } catch (RunFailedException e) {
            throw new Refusal("It has no kernel that the grader can launch. " + e.getMessage()
                    + "\nextern \"C\" __constant__ Tiling matmul_tiling = {rows, cols, threads};"
                    + "\nextern \"C\" __global__ void matmul(Product p)");
        }
    }
}
