package gradus.core;

/** A service that measures the limits of the GPU which the settings pick, for the harness, which knows no GPU. */
public interface GpuCeiling {

    /** The FP32 cores' rate of multiply-adds on registers. */
    double gflops(Settings settings);

    /** How fast a kernel can read device memory. */
    double bytesPerSecond(Settings settings);
}
