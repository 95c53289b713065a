package gradus.cuda;

import gradus.core.Settings;
import gradus.cuda.cublas.CublasLibrary;
import gradus.gpu.Gpu;
import gradus.gpu.NvidiaDriver;
import gradus.gpu.Nvrtc;
import java.util.List;
import java.util.stream.IntStream;

/** What this machine has of NVIDIA's hardware and software, for {@code gradus doctor}. */
public record CudaInstallation(Part driver, Part nvrtc, Part cublas, List<Gpu> devices) {

    /**
     * One piece of software.
     *
     * @param detail its version and place if it is usable, or else what is wrong and the cure
     */
    public record Part(boolean usable, String detail) {}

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
        return new CudaInstallation(driver, nvrtc, cublas, gpus());
    }

    /** The GPUs alone, for which neither library is loaded. */
    public static List<Gpu> gpus() {
        int count = NvidiaDriver.obstacle().isEmpty() ? Gpu.count(Settings.defaults()) : 0;
        return IntStream.range(0, count)
                .mapToObj(ordinal -> Gpu.of(Settings.defaults(), ordinal))
                .toList();
    }

    /** The ordinals of the other GPUs whose memory this one can reach directly. */
    public List<Integer> peersOf(Gpu gpu) {
        return devices.stream()
                .filter(other -> other.ordinal() != gpu.ordinal() && gpu.canAccess(other))
                .map(Gpu::ordinal)
                .toList();
    }
}
