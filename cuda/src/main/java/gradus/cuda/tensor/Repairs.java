package gradus.cuda.tensor;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import gradus.core.matmul.Shape;
import gradus.cuda.matmul.Fp32Multiplier;
import gradus.cuda.matmul.ProductArgs;
import gradus.gpu.DeviceArena;
import gradus.gpu.Gpu;
import gradus.gpu.GpuStream;
import gradus.gpu.Kernel;
import gradus.gpu.Struct;
import java.lang.foreign.MemorySegment;
import java.util.Optional;

/**
 * What happens to the cells that fail the guard: repair.cu makes them again one by one, or the FP32 kernel makes their
 * whole panel again if that is cheaper. The GPU takes that decision by itself, so the host never waits in between.
 */
final class Repairs {
    /** H200: each term costs a repair this many times what it costs the FP32 kernel, which reuses what it reads. */
    private static final int REPAIR_COST = 32;

    // Besides its sum, a cell costs the FP32 kernel and a repair as much as this much more of k would.
    private static final long FP32_OVERHEAD = 50;
    private static final long REPAIR_OVERHEAD = 250;

    // From repair.cu.
    private static final int THREADS = 1024;
    private static final int BLOCKS_PER_MULTIPROCESSOR = 2;

    // The size and the offsets of struct Verdict in failures.cuh, and of struct Report in repair.cu.
    private static final int VERDICT_BYTES = 32;
    private static final int VERDICT_HANDED_OVER = 24;
    private static final int REPORT_BYTES = 12;
    private static final int REPORT_REPAIRED_CELLS = 0;
    private static final int REPORT_ROWS_HANDED_OVER = 4;
    private static final int REPORT_CAUSES = 8;

    private final int rows;
    private final int blocks;
    private final Kernel gatherColumns;
    private final Kernel repair;
    private final Fp32Multiplier fp32;
    private final long verdict;
    private final long cells;
    private final long columnBits;
    private final long columns;

    /** Pinned, so the GPU writes it directly, and only if a cell fails: the usual product downloads nothing. */
    private final MemorySegment report;

    Repairs(DeviceArena workspace, Shape shape) {
        Gpu gpu = workspace.gpu();
        rows = shape.m();
        blocks = BLOCKS_PER_MULTIPROCESSOR * gpu.multiprocessors();
        gatherColumns = gpu.kernel("tensor/repair.cu", "gather_columns");
        repair = gpu.kernel("tensor/repair.cu", "repair");
        fp32 = new Fp32Multiplier(gpu);
        verdict = workspace.allocate("Repairing cells", bytes(shape));
        columns = verdict + VERDICT_BYTES;
        cells = columns + columnBytes(shape);
        columnBits = cells + listBytes(shape);
        report = workspace.pin(REPORT_BYTES);
    }

    static long bytes(Shape shape) {
        return VERDICT_BYTES
                + columnBytes(shape)
                + listBytes(shape)
                + (long) Math.ceilDiv(shape.n(), Integer.SIZE) * Integer.BYTES;
    }

    /** The most cells of a panel that are repaired one by one. With more, handing the panel over is cheaper. */
    static int capacity(Shape panel) {
        double handOver =
                (double) SplitOperand.padded(panel.m()) * SplitOperand.padded(panel.n()) * (panel.k() + FP32_OVERHEAD);
        return (int) Math.min((double) panel.m() * panel.n(), handOver / (REPAIR_COST * (panel.k() + REPAIR_OVERHEAD)));
    }

    /** Where the kernels list this panel's failures: {@code struct Failures} of failures.cuh. */
    Struct failures(ProductArgs panel) {
        return new Struct(new long[] {verdict, cells, columnBits}, capacity(panel.shape()));
    }

    /** Queues what follows the tensor cores' kernel. Each launch ends at once if it has nothing to do. */
    void queue(GpuStream stream, ProductArgs panel) {
        Struct failures = failures(panel);
        gatherColumns.launch(stream, blocks, THREADS, panel, failures, columns);
        repair.launch(stream, blocks, THREADS, panel, failures, columns, report.address());
        fp32.multiplyIf(stream, panel, verdict + VERDICT_HANDED_OVER);
    }

    void clearReport() {
        report.fill((byte) 0);
    }

    long repairedCells() {
        return report.get(JAVA_INT, REPORT_REPAIRED_CELLS);
    }

    /** How many rows the FP32 kernel made, and why; empty if it made none. */
    Optional<String> handOver() {
        int made = report.get(JAVA_INT, REPORT_ROWS_HANDED_OVER);
        return made == 0
                ? Optional.empty()
                : FailureCause.first(report.get(JAVA_INT, REPORT_CAUSES))
                        .map(cause ->
                                "the FP32 kernel made " + made + " of " + rows + " rows, because " + cause.reason());
    }

    private static long columnBytes(Shape shape) {
        return (long) shape.n() * shape.k() * Float.BYTES;
    }

    private static long listBytes(Shape shape) {
        return (long) capacity(shape) * Integer.BYTES;
    }
}
