package gradus.cuda.matmul;

import gradus.gpu.Gpu;
import gradus.gpu.GpuStream;
import gradus.gpu.Kernel;

/**
 * A kernel whose every block makes one tile of C. Its file states the tile in {@code NAME_tiling}, a {@code struct
 * Tiling} of product.cuh, so that whoever edits the kernel has no Java to keep in step.
 */
public record TiledKernel(Kernel kernel, int rows, int cols, int threads) implements Multiplier {

    public static TiledKernel load(Gpu gpu, String file, String name) {
        Kernel kernel = gpu.kernel(file, name);
        int[] tiling = kernel.constants(name + "_tiling");
        return new TiledKernel(kernel.withSharedBytes(tiling[3]), tiling[0], tiling[1], tiling[2]);
    }

    /** The rung that is one launch of the kernel NAME in NAME.cu. */
    public static Multiplier.Factory named(String name) {
        return (workspace, _) -> load(workspace.gpu(), name + ".cu", name);
    }

    /** The blocks that cover m×n cells. */
    public long tiles(int m, int n) {
        return (long) Math.ceilDiv(m, rows) * Math.ceilDiv(n, cols);
    }

    @Override
    public void multiply(GpuStream stream, ProductArgs panel) {
        kernel.launch(stream, tiles(panel.m(), panel.n()), threads, panel);
    }
}
