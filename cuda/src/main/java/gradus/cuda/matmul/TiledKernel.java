package gradus.cuda.matmul;

import gradus.core.RunFailedException;
import gradus.gpu.Gpu;
import gradus.gpu.GpuStream;
import gradus.gpu.Kernel;

/**
 * A kernel whose every block makes one tile of C. Its file states the tile in {@code NAME_tiling}, a {@code struct
 * Tiling} of product.cuh, so that whoever edits the kernel has no Java to keep in step.
 */
public record TiledKernel(Kernel kernel, int rows, int cols, int threads) implements Multiplier {
    private static final int TILING_INTS = 4;

    public static TiledKernel load(Gpu gpu, String file, String name) {
        return of(gpu.kernel(file, name), name);
    }

    /** Throws RunFailedException unless the kernel's file has a NAME_tiling that can be launched. */
    public static TiledKernel of(Kernel kernel, String name) {
        int[] tiling = kernel.constants(name + "_tiling");
        if (tiling.length != TILING_INTS || tiling[0] < 1 || tiling[1] < 1 || tiling[2] < 1 || tiling[2] > 1024) {
            throw new RunFailedException(
                    name + "_tiling must be a Tiling of at least one row and column, and 1 to 1024 threads.");
        }
        return new TiledKernel(kernel.withSharedBytes(tiling[3]), tiling[0], tiling[1], tiling[2]);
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
