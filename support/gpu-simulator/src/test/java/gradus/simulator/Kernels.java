package gradus.simulator;

import static org.junit.jupiter.api.Assumptions.abort;

import gradus.core.Settings;
import gradus.gpu.DeviceArena;
import gradus.gpu.Dim3;
import gradus.gpu.Gpu;
import gradus.gpu.Kernel;
import java.lang.foreign.MemorySegment;

/** Runs the tests' kernels, which all take an input, an output and a count. */
final class Kernels {
    static final Settings SIMULATED = Settings.defaults().withSimulation();

    private Kernels() {}

    /** Without a compiler the test is skipped, except in CI, which must have installed one. */
    static Gpu simulatedGpu() {
        Gpu.obstacle(SIMULATED).ifPresent(obstacle -> {
            if ("true".equals(System.getenv("CI"))) {
                throw new AssertionError("CI must run .ci/kernels first: " + obstacle);
            }
            abort(obstacle);
        });
        return Gpu.of(SIMULATED);
    }

    static float[] run(Gpu gpu, Kernel kernel, Dim3 blocks, Dim3 threads, float[] in) {
        float[] out = new float[in.length];
        run(gpu, kernel, blocks, threads, MemorySegment.ofArray(in), MemorySegment.ofArray(out), in.length);
        return out;
    }

    static void run(Gpu gpu, Kernel kernel, Dim3 blocks, Dim3 threads, MemorySegment in, MemorySegment out, int n) {
        try (DeviceArena arena = new DeviceArena(gpu, SIMULATED.timeout())) {
            long input = arena.allocate("the input", in.byteSize()),
                    output = arena.allocate("the output", out.byteSize());
            arena.transfer(transfers -> transfers.upload(in, input));
            arena.transfer(transfers -> transfers.upload(out, output));
            kernel.launch(arena.stream(), blocks, threads, input, output, n);
            arena.stream().await("testing", SIMULATED.timeout());
            arena.transfer(transfers -> transfers.download(output, out));
        }
    }
}
