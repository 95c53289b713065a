package gradus.cuda;

import gradus.core.Settings;
import gradus.cuda.cublas.CublasLibrary;
import gradus.gpu.Gpu;
import gradus.gpu.NvidiaDriver;
import gradus.gpu.Nvrtc;
import java.util.List;
import java.util.stream.IntStream;

/** What this machine has of NVIDIA's hardware and software, for {@code gradus doctor}. */
public record CudaInstallation(Part driver, Part nvrtc, Part cublas, List<Device> devices) {

    /**
     * One piece of software.
     *
     * @param detail its version and place if it is usable, or else what is wrong and the cure
     */
    public record Part(boolean usable, String detail) {}

    /**
     * One GPU.
     *
     * @param peers the ordinals of the other GPUs whose memory this one can reach directly
     */
    public record Device(
            int ordinal,
            String name,
            String computeCapability,
            long memoryBytes,
            int multiprocessors,
            List<Integer> peers) {}

    /** Looks at the machine, whatever it lacks. It creates no context on any GPU. */
    public static CudaInstallation inspect() {
        Part driver = NvidiaDriver.obstacle()
                .map(obstacle -> new Part(false, obstacle))
                .orElseGet(() -> new Part(true, "CUDA " + NvidiaDriver.version()));
        Part nvrtc = Nvrtc.find()
                .map(found -> new Part(true, found.version() + " (" + found.location() + ")"))
                .orElseGet(() -> new Part(false, Nvrtc.missing()));
        Part cublas = CublasLibrary.find()
                .map(found -> new Part(true, found.version() + " (" + found.location() + ")"))
                .orElseGet(() -> new Part(false, CublasLibrary.missing()));
        List<Gpu> gpus = IntStream.range(0, driver.usable() ? Gpu.count(Settings.defaults()) : 0)
                .mapToObj(ordinal -> Gpu.of(Settings.defaults(), ordinal))
                .toList();
        return new CudaInstallation(
                driver,
                nvrtc,
                cublas,
                gpus.stream().map(gpu -> describe(gpu, gpus)).toList());
    }

    private static Device describe(Gpu gpu, List<Gpu> all) {
        List<Integer> peers = all.stream()
                .filter(other -> other.ordinal() != gpu.ordinal() && gpu.canAccess(other))
                .map(Gpu::ordinal)
                .toList();
        return new Device(
                gpu.ordinal(),
                gpu.name(),
                gpu.capability().toString(),
                gpu.memoryBytes(),
                gpu.multiprocessors(),
                peers);
    }
}
