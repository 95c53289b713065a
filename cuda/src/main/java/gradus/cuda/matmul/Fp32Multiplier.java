package gradus.cuda.matmul;

import gradus.core.matmul.Shape;
import gradus.gpu.Gpu;
import gradus.gpu.GpuStream;

/**
 * The launches of {@code cuda}, the best rung on FP32 cores. It needs no workspace and takes any input.
 *
 * <p>Large tiles do more arithmetic for each load, but a small or thin product has too few of them to keep every
 * multiprocessor busy. Both sizes sum a cell in the same order, so the choice changes no bit.
 */
public final class Fp32Multiplier implements Multiplier {
    private static final long ALWAYS = 0;

    /** Filling the pipeline and storing a tile take as long as this much more of k would. */
    private static final double OVERHEAD_IN_DEPTHS = 50;

    /** A tile of pipelined.cu, with the share of a multiprocessor's peak that it reaches on an H100. */
    record Tile(String kernel, int rows, int cols, double efficiency) {
        static final Tile LARGE = new Tile("large", 128, 128, 0.80);
        static final Tile SMALL = new Tile("small", 32, 64, 0.50);

        static Tile best(int m, int n, int multiprocessors) {
            return LARGE.cost(m, n, multiprocessors) <= SMALL.cost(m, n, multiprocessors) ? LARGE : SMALL;
        }

        /** The cells that the busiest multiprocessor could have made at its peak, in the time that it takes. */
        double cost(int m, int n, int multiprocessors) {
            long tiles = (long) Math.ceilDiv(m, rows) * Math.ceilDiv(n, cols);
            return Math.ceilDiv(tiles, multiprocessors) * rows * cols / efficiency;
        }
    }

    private final Gpu gpu;
    private final TiledKernel[] aligned;
    private final TiledKernel[] unaligned;

    public Fp32Multiplier(Gpu gpu) {
        this.gpu = gpu;
        this.aligned = new TiledKernel[] {load(Tile.LARGE, "_aligned"), load(Tile.SMALL, "_aligned")};
        this.unaligned = new TiledKernel[] {load(Tile.LARGE, "_unaligned"), load(Tile.SMALL, "_unaligned")};
    }

    /** How long a product of resident data should take. */
    public static double seconds(Shape shape, Gpu gpu) {
        int multiprocessors = gpu.multiprocessors();
        double cells = Tile.best(shape.m(), shape.n(), multiprocessors).cost(shape.m(), shape.n(), multiprocessors);
        return 2.0 * cells * multiprocessors * (shape.k() + OVERHEAD_IN_DEPTHS) / gpu.peakFlops();
    }

    @Override
    public void multiply(GpuStream stream, ProductArgs panel) {
        multiplyIf(stream, panel, ALWAYS);
    }

    /**
     * Queues a launch that does nothing unless the int at the device address {@code flag} is non-zero when it starts.
     * So a rung can hand a panel over without the host waiting to learn whether it must.
     */
    public void multiplyIf(GpuStream stream, ProductArgs panel, long flag) {
        boolean large = Tile.best(panel.m(), panel.n(), gpu.multiprocessors()).equals(Tile.LARGE);
        TiledKernel tiled = (panel.n() % 4 == 0 ? aligned : unaligned)[large ? 0 : 1];
        tiled.kernel().launch(stream, tiled.tiles(panel.m(), panel.n()), tiled.threads(), panel, flag);
    }

    private TiledKernel load(Tile tile, String alignment) {
        return TiledKernel.load(gpu, "pipelined.cu", tile.kernel + alignment);
    }
}
