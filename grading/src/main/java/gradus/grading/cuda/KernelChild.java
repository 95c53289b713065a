package gradus.grading.cuda;

import gradus.core.BadInputException;
import gradus.core.RunFailedException;
import gradus.core.UnavailableException;
import gradus.core.matmul.CellKey;
import gradus.core.matmul.Shape;
import gradus.cuda.matmul.TiledKernel;
import gradus.gpu.Gpu;
import gradus.grading.child.ChildLoop.Mishap;
import gradus.grading.child.ChildLoop.Refusal;
import gradus.grading.matmul.MatmulChild;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Launches a submission's matmul kernel. The argument is the folder of its compiled code. */
final class KernelChild implements MatmulChild.Multiplier {
    private static final String NAME = "matmul";

    /** No block's sums fit in a multiprocessor beyond this. */
    private static final double LARGEST_TILE = 512 * 512;

    private record Loaded(GuardedProduct product, SubmittedKernel.Call call) {}

    private final SubmittedKernel kernel;
    private final Map<Gpu, TiledKernel> tiled = new HashMap<>();
    private @Nullable Loaded loaded;

    private KernelChild(Path folder) {
        kernel = new SubmittedKernel(folder, NAME);
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        MatmulChild.serve(new KernelChild(Path.of(args[0])));
    }

    @Override
    public void load(Shape shape, int threads, float[] a, float[] b, float[] c) {
        if (loaded != null) {
            loaded.product.close();
        }
        GuardedProduct product;
        try {
            product = new GuardedProduct(kernel.gpu(), shape, a, b, c);
        } catch (RunFailedException | BadInputException e) {
            // No kernel has had a part in this: the GPU is full, busy or broken.
            throw new UnavailableException(String.valueOf(e.getMessage()));
        }
        double blockSteps = blockSteps(tiled(kernel.gpu()), shape);
        loaded = new Loaded(product, new SubmittedKernel.Call(shape.toString(), shape.flops() / 2, blockSteps, gpu -> {
            try (GuardedProduct again = new GuardedProduct(gpu, shape, a, b, c)) {
                var _ = again.multiply(tiled(gpu));
            }
        }));
    }

    @Override
    public int[] run() {
        long[] keys = kernel.run(loaded().call, () -> loaded().product.multiply(tiled(kernel.gpu())));
        return Arrays.stream(keys).mapToInt(CellKey::index).toArray();
    }

    @Override
    public void fetch() {
        loaded().product.fetch().ifPresent(overrun -> {
            String fault = "It wrote " + overrun + ". A tile may overhang the edge, so test the row and the column.";
            throw new Mishap(kernel.explained(fault, loaded().call), false);
        });
        kernel.checkForRaces(loaded().call);
    }

    @Override
    public String answer(List<String> words) {
        return kernel.answer(words.getFirst(), () -> loaded().call);
    }

    /** Enough for one lane to make all of the tile's cells, or for whole warps to work through a tile that overhangs. */
    private static double blockSteps(TiledKernel tile, Shape shape) {
        double cells = (double) Math.min(tile.rows(), shape.m()) * Math.min(tile.cols(), shape.n());
        double wholeTile = Math.min(LARGEST_TILE, (double) tile.rows() * tile.cols());
        return Math.max(40 * cells, 2 * wholeTile) * (shape.k() + 32);
    }

    private TiledKernel tiled(Gpu gpu) {
        try {
            return tiled.computeIfAbsent(gpu, _ -> TiledKernel.of(kernel.on(gpu), NAME));
        } catch (RunFailedException e) {
            throw new Refusal("It has no kernel that the grader can launch. " + e.getMessage()
                    + "\nextern \"C\" __constant__ Tiling matmul_tiling = {rows, cols, threads};"
                    + "\nextern \"C\" __global__ void matmul(Product p)");
        }
    }

    private Loaded loaded() {
        return Objects.requireNonNull(loaded);
    }
}
