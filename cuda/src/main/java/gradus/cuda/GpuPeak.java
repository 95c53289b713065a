package gradus.cuda;

import gradus.core.GpuCeiling;
import gradus.core.Settings;
import gradus.gpu.DeviceArena;
import gradus.gpu.Gpu;
import gradus.gpu.Kernel;

/** Times peak.cu: the rates that no kernel on the FP32 cores can pass. */
public final class GpuPeak implements GpuCeiling {
    private static final double FLOPS_PER_THREAD = 2.0 * 16 * 16384;
    private static final int THREADS = 256;
    private static final int BLOCKS_PER_MULTIPROCESSOR = 64;
    private static final int QUAD_BYTES = 4 * Float.BYTES;

    /** Forty times an H100's L2 cache. */
    private static final long SWEPT_BYTES = 2L << 30;

    /** Launches in one timing, which hide each other's latency. */
    private static final int LAUNCHES = 4;

    private static final int ROUNDS = 5;

    @Override
    public double gflops(Settings settings) {
        try (DeviceArena workspace = new DeviceArena(Gpu.of(settings), settings.timeout())) {
            double seconds = fastest(workspace, "spin", sink(workspace), 0.999f);
            return FLOPS_PER_THREAD * THREADS * blocks(workspace) / seconds / 1e9;
        }
    }

    @Override
    public double bytesPerSecond(Settings settings) {
        try (DeviceArena workspace = new DeviceArena(Gpu.of(settings), settings.timeout())) {
            long quads = Math.min(SWEPT_BYTES, workspace.gpu().memoryBytes() / 8) / QUAD_BYTES;
            long memory = workspace.allocate("Measuring the bandwidth", quads * QUAD_BYTES);
            workspace.stream().fill(memory, Float.floatToIntBits(0.1f), quads * 4);
            return (double) quads * QUAD_BYTES / fastest(workspace, "sweep", sink(workspace), memory, quads);
        }
    }

    private static double fastest(DeviceArena workspace, String name, Object... arguments) {
        Kernel kernel = workspace.gpu().kernel("peak.cu", name);
        long nanos = Long.MAX_VALUE;
        for (int round = 0; round < ROUNDS; round++) {
            long start = System.nanoTime();
            for (int launch = 0; launch < LAUNCHES; launch++) {
                kernel.launch(workspace.stream(), blocks(workspace), THREADS, arguments);
            }
            workspace.await("measuring its peak");
            nanos = Math.min(nanos, System.nanoTime() - start);
        }
        return nanos / 1e9 / LAUNCHES;
    }

    private static long blocks(DeviceArena workspace) {
        return (long) BLOCKS_PER_MULTIPROCESSOR * workspace.gpu().multiprocessors();
    }

    private static long sink(DeviceArena workspace) {
        return workspace.allocate("The peak's result", Float.BYTES);
    }
}
