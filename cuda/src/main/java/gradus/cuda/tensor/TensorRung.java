package gradus.cuda.tensor;

import gradus.core.Traits;
import gradus.core.matmul.Shape;
import gradus.cuda.matmul.GpuVariant;
import gradus.cuda.matmul.Multiplier;
import gradus.gpu.Gpu;
import java.util.OptionalDouble;

/** A rung on tensor cores. It supplies the kernel that multiplies the halves, and says how fast that is. */
abstract class TensorRung extends GpuVariant implements Multiplier.Factory {
    // Measured on an H100: the splitting pass's bytes read and written, and what the four extra kernels cost.
    private static final double SPLIT_BYTES_PER_SECOND = 2.2e12;
    private static final double LAUNCHES_SECONDS = 8e-6;

    TensorRung(String name, int order, String idea) {
        super(name, order, idea);
    }

    /** The kernel's float32 operations a second on a full GPU, as a multiple of the peak of its FP32 cores. */
    abstract double overFp32Peak(Gpu gpu);

    @Override
    public Traits traits() {
        return Traits.TENSOR_CORES;
    }

    @Override
    public Multiplier.Factory multiplier() {
        return this;
    }

    @Override
    public long workspaceBytes(Shape shape) {
        return halvesBytes(shape) + Repairs.bytes(shape);
    }

    @Override
    protected OptionalDouble computeSeconds(Shape shape, Gpu gpu) {
        long tileCells = SplitOperand.TILE_LINES * SplitOperand.TILE_LINES;
        long tiles = SplitOperand.padded(shape.m()) * SplitOperand.padded(shape.n()) / tileCells;
        long paidTiles = Math.ceilDiv(tiles, gpu.multiprocessors()) * gpu.multiprocessors();
        // Storing a tile takes about as long as three steps along k.
        double paidK = (Math.ceilDiv(shape.k(), SplitOperand.STEP) + 3.0) * SplitOperand.STEP;
        double splitting = 2.0 * halvesBytes(shape) / SPLIT_BYTES_PER_SECOND;
        double multiplying = 2 * paidK * paidTiles * tileCells / (overFp32Peak(gpu) * gpu.peakFlops());
        return OptionalDouble.of(LAUNCHES_SECONDS + splitting + multiplying);
    }

    private static long halvesBytes(Shape shape) {
        return SplitOperand.bytes(shape.m(), shape.k()) + SplitOperand.bytes(shape.n(), shape.k());
    }
}
