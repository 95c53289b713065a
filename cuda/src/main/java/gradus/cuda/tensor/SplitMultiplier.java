package gradus.cuda.tensor;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import gradus.core.matmul.Shape;
import gradus.cuda.matmul.Fp32Multiplier;
import gradus.cuda.matmul.Multiplier;
import gradus.cuda.matmul.ProductArgs;
import gradus.cuda.matmul.TiledKernel;
import gradus.gpu.CudaGraph;
import gradus.gpu.DeviceArena;
import gradus.gpu.Gpu;
import gradus.gpu.GpuStream;
import gradus.gpu.Kernel;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * The launches that both tensor-core rungs share: split, multiply the halves, and make the panel again in FP32 if the
 * guard objected. The GPU takes that decision by itself, so the host never waits in between.
 */
final class SplitMultiplier implements Multiplier {
    // struct Verdict of tiles.cuh, and struct HandOvers of split.cu.
    private static final int VERDICT_BYTES = 24;
    private static final int VERDICT_ALARMS = 16;
    private static final int HAND_OVERS_BYTES = 8;
    private static final int HAND_OVERS_ALARMS = 0;
    private static final int HAND_OVERS_ROWS = 4;

    private static final int WARP = 32;

    // Measured on an H100: the splitting pass's bytes read and written, and what the four extra kernels cost.
    private static final double SPLIT_BYTES_PER_SECOND = 2.2e12;
    private static final double LAUNCHES_SECONDS = 8e-6;

    /**
     * The kernel that multiplies the halves.
     *
     * @param persistent whether it wants at most one block on each multiprocessor, rather than one for each tile
     */
    record TensorKernel(String name, boolean persistent) implements Factory {
        @Override
        public Multiplier create(DeviceArena workspace, Shape shape) {
            return new SplitMultiplier(workspace, shape, this);
        }

        @Override
        public long workspaceBytes(Shape shape) {
            return SplitOperand.bytes(shape.m(), shape.k()) + SplitOperand.bytes(shape.n(), shape.k()) + VERDICT_BYTES;
        }

        /** A product on resident data, if the kernel does this many float32 operations a second on a full GPU. */
        double seconds(Shape shape, Gpu gpu, double flops) {
            long tileCells = SplitOperand.TILE_LINES * SplitOperand.TILE_LINES;
            long tiles = SplitOperand.padded(shape.m()) * SplitOperand.padded(shape.n()) / tileCells;
            long paidTiles = Math.ceilDiv(tiles, gpu.multiprocessors()) * gpu.multiprocessors();
            // Storing a tile takes about as long as three steps along k.
            double paidK = (Math.ceilDiv(shape.k(), SplitOperand.STEP) + 3.0) * SplitOperand.STEP;
            double splitting = 2.0 * workspaceBytes(shape) / SPLIT_BYTES_PER_SECOND;
            return LAUNCHES_SECONDS + splitting + 2 * paidK * paidTiles * tileCells / flops;
        }
    }

    private final DeviceArena workspace;
    private final TiledKernel splitRows;
    private final TiledKernel splitColumns;
    private final TiledKernel product;
    private final Kernel settle;
    private final Fp32Multiplier fp32;
    private final long maxBlocks;
    private final int rows;
    private final Guard guard;
    private final SplitOperand a;
    private final SplitOperand b;
    private final long verdict;

    /** Pinned, so the GPU writes it directly, and only when it hands over: the usual product downloads nothing. */
    private final MemorySegment handOvers;

    private final Map<ProductArgs, CudaGraph> replays = new HashMap<>();
    private boolean firstPanel;

    private SplitMultiplier(DeviceArena workspace, Shape shape, TensorKernel kernel) {
        this.workspace = workspace;
        Gpu gpu = workspace.gpu();
        splitRows = TiledKernel.load(gpu, "tensor/split.cu", "split_rows");
        splitColumns = TiledKernel.load(gpu, "tensor/split.cu", "split_columns");
        settle = gpu.kernel("tensor/split.cu", "settle");
        product = TiledKernel.load(gpu, "tensor/" + kernel.name() + ".cu", kernel.name());
        fp32 = new Fp32Multiplier(gpu);
        maxBlocks = kernel.persistent() ? gpu.multiprocessors() : Long.MAX_VALUE;
        rows = shape.m();
        guard = Guard.forDepth(shape.k());
        a = SplitOperand.allocate(workspace, "A", shape.m(), shape.k());
        b = SplitOperand.allocate(workspace, "B", shape.n(), shape.k());
        verdict = workspace.allocate("The guard's verdict", VERDICT_BYTES);
        handOvers = workspace.pin(HAND_OVERS_BYTES).segment();
    }

    @Override
    public void begin(GpuStream stream, ProductArgs whole) {
        handOvers.fill((byte) 0);
        firstPanel = true;
    }

    @Override
    public void multiply(GpuStream stream, ProductArgs panel) {
        // H100: five launches from Java take 0.03 ms more than one graph. Between panels, transfers hide that.
        if (panel.m() == rows) {
            replays.computeIfAbsent(panel, _ -> new CudaGraph(workspace, stream, () -> launch(stream, panel)))
                    .queue(stream);
        } else {
            launch(stream, panel);
        }
        firstPanel = false;
    }

    private void launch(GpuStream stream, ProductArgs panel) {
        if (firstPanel) { // Not in begin, so that it is part of the graph.
            split(stream, splitColumns, SplitOperand.padded(panel.n()) / splitColumns.cols(), panel, b);
        }
        split(stream, splitRows, SplitOperand.padded(panel.m()) / splitRows.rows(), panel, a);
        long blocks = Math.min(maxBlocks, product.tiles(panel.m(), panel.n()));
        product.kernel()
                .launch(stream, blocks, product.threads(), panel, a.tiles(), a.lines(), b.tiles(), b.lines(), verdict);
        settle.launch(stream, 1, WARP, panel, verdict, handOvers.address());
        fp32.multiplyIf(stream, panel, verdict + VERDICT_ALARMS);
    }

    @Override
    public Optional<String> fallback() {
        return Alarm.first(handOvers.get(JAVA_INT, HAND_OVERS_ALARMS))
                .map(alarm -> "the FP32 kernel made " + handOvers.get(JAVA_INT, HAND_OVERS_ROWS) + " of " + rows
                        + " rows, because " + alarm.reason());
    }

    private void split(GpuStream stream, TiledKernel pass, long blocks, ProductArgs from, SplitOperand to) {
        float tinyBelow = guard.tinyBelow(), doubt = guard.doubtPerTiny();
        pass.kernel().launch(stream, blocks, pass.threads(), from, to.tiles(), to.lines(), tinyBelow, doubt, verdict);
    }
}
