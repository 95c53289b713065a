package gradus.grading.matmul;

import gradus.core.Settings;
import gradus.core.matmul.Matmul;
import gradus.core.matmul.MatmulJob;
import gradus.core.matmul.SeededMatrix;
import gradus.core.matmul.Shape;
import gradus.gpu.GpuCounts;
import gradus.gpu.KernelCounts;
import gradus.gpu.Simulator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The counts of the public rungs on the simulated GPU. They never change, so a class needs them only once. */
final class RungCounts {
    /** Those that are one launch on FP32 cores, as a submission is. */
    static final List<String> RUNGS = List.of(
            "cuda-naive",
            "cuda-coalesced",
            "cuda-shared",
            "cuda-registers",
            "cuda-vectorized",
            "cuda-warptile",
            "cuda");

    private static final Map<List<Object>, GpuCounts> KNOWN = new HashMap<>();

    private RungCounts() {}

    static synchronized GpuCounts of(String rung, Shape shape) {
        return KNOWN.computeIfAbsent(List.of(rung, shape), _ -> {
            try (MatmulJob job = Matmul.prepare(rung, shape, Settings.defaults().withSimulation())) {
                var _ = Simulator.get().takeCounts();
                job.multiply(
                        SeededMatrix.a(shape, 1).toMatrix().values(),
                        SeededMatrix.b(shape, 1).toMatrix().values(),
                        new float[shape.m() * shape.n()]);
                return KernelCounts.total(Simulator.get().takeCounts());
            }
        });
    }
}
