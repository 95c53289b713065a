package gradus.cuda.tensor;

import gradus.core.matmul.Shape;
import gradus.cuda.matmul.Multiplier;
import gradus.cuda.matmul.ProductArgs;
import gradus.cuda.matmul.TiledKernel;
import gradus.gpu.DeviceArena;
import gradus.gpu.Gpu;
import gradus.gpu.GpuStream;
import gradus.gpu.Kernel;
import gradus.gpu.Struct;
import java.util.Optional;

/** The launches of both tensor-core rungs: split A and B, multiply the halves, and repair what fails the guard. */
final class TensorMultiplier implements Multiplier {
    private static final int SPLIT_THREADS = 512;

    /**
     * What a block of split.cu keeps in registers. It takes as many lines as fit, so that it reads them only once, but
     * fewer if that would leave most multiprocessors idle. On an H200 that saves 4 µs at n = 256.
     */
    private static final int SPLIT_KEPT_VALUES = 32 * SPLIT_THREADS;

    /** Memory is read 32 bytes at a time, so a block takes at least this many columns. */
    private static final int SECTOR_FLOATS = 8;

    private final Kernel split;
    private final TiledKernel product;
    private final int multiprocessors;
    private final long maxBlocks;
    private final Guard guard;
    private final SplitOperand a;
    private final SplitOperand b;
    private final Repairs repairs;
    private boolean firstPanel;

    /** A {@code persistent} kernel wants at most one block on each multiprocessor, rather than one for each tile. */
    TensorMultiplier(DeviceArena workspace, Shape shape, String kernel, boolean persistent) {
        Gpu gpu = workspace.gpu();
        split = gpu.kernel("tensor/split.cu", "split");
        product = TiledKernel.load(gpu, "tensor/" + kernel + ".cu", kernel);
        multiprocessors = gpu.multiprocessors();
        maxBlocks = persistent ? multiprocessors : Long.MAX_VALUE;
        guard = Guard.forDepth(shape.k());
        a = SplitOperand.allocate(workspace, "A", shape.m(), shape.k());
        b = SplitOperand.allocate(workspace, "B", shape.n(), shape.k());
        repairs = new Repairs(workspace, shape);
    }

    @Override
    public void begin() {
        repairs.clearReport();
        firstPanel = true;
    }

    @Override
    public void multiply(GpuStream stream, ProductArgs panel) {
        Struct failures = repairs.failures(panel);
        long share = Math.max(SECTOR_FLOATS, 2 * ((long) panel.m() + panel.n()) / multiprocessors);
        long lines = Math.min(SPLIT_KEPT_VALUES / panel.k(), share);
        int rowsInBlock = Math.clamp(Long.highestOneBit(lines), 1, SplitOperand.TILE_LINES);
        int colsInBlock = Math.max(rowsInBlock, SECTOR_FLOATS);
        int columnBlocks = firstPanel ? (int) (SplitOperand.padded(panel.n()) / colsInBlock) : 0;
        long rowBlocks = SplitOperand.padded(panel.m()) / rowsInBlock;
        split.launch(
                stream,
                columnBlocks + rowBlocks,
                SPLIT_THREADS,
                panel,
                a,
                b,
                failures,
                guard,
                rowsInBlock,
                colsInBlock,
                columnBlocks);
        long blocks = Math.min(maxBlocks, product.tiles(panel.m(), panel.n()));
        product.kernel().launch(stream, blocks, product.threads(), panel, a, b, failures);
        repairs.queue(stream, panel);
        firstPanel = false;
    }

    @Override
    public Optional<String> fallback() {
        return repairs.handOver();
    }

    @Override
    public long repairedCells() {
        return repairs.repairedCells();
    }
}
