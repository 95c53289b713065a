package gradus.forkjoin;

import gradus.core.matmul.TwoSmallest;
import gradus.simd.gemm.Output;
import gradus.simd.gemm.Sink;
import java.util.List;

/** Sends each tile, straight from the micro-kernel, to every block of C that needs it. */
final class Fanout implements Sink {
    private final Output[] outputs;

    Fanout(List<Output> outputs) {
        this.outputs = outputs.toArray(Output[]::new);
    }

    @Override
    public void store(float[] sums, int row, int col, int rows, int cols, boolean firstPanel) {
        for (Output output : outputs) {
            output.store(sums, row, col, rows, cols, firstPanel);
        }
    }

    @Override
    public void finish(int row, int col, int rows, int cols, TwoSmallest search) {
        for (Output output : outputs) {
            output.finish(row, col, rows, cols, search);
        }
    }
}
