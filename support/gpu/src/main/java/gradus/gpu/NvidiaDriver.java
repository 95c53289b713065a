package gradus.gpu;

import gradus.platform.NativeLibrary;
import java.util.List;
import java.util.Optional;

/** Whether this machine has a usable NVIDIA driver, and which toolkit suits it. The first use starts the driver. */
public final class NvidiaDriver {
    private static final int OLDEST_MAJOR_VERSION = 12;
    private static final Optional<NativeLibrary> LIBRARY =
            NativeLibrary.open(CudaToolkit.WINDOWS ? "nvcuda.dll" : "libcuda.so.1");
    private static final Optional<String> OBSTACLE = start();

    private NvidiaDriver() {}

    /** Why no GPU can be used, and the cure. */
    public static Optional<String> obstacle() {
        return OBSTACLE;
    }

    /** The newest CUDA that the driver supports. There must be no {@link #obstacle}. */
    public static Version version() {
        return JcudaDriver.version();
    }

    /** The major versions of the toolkit that suit both Gradus and the driver, if there is one, newest first. */
    public static List<Integer> toolkitVersions() {
        return OBSTACLE.isEmpty() && version().major() == OLDEST_MAJOR_VERSION ? List.of(12) : List.of(13, 12);
    }

    /** Says that a part of the toolkit is missing, and how to get a version of it that suits the driver. */
    public static String missingFromToolkit(String part, String condaPackage) {
        int major = toolkitVersions().getFirst();
        return part + " was not found. Install the CUDA " + major + " toolkit and set CUDA_HOME, or run: conda"
                + " install -c conda-forge " + condaPackage + "=" + major;
    }

    static NativeLibrary library() {
        return LIBRARY.orElseThrow();
    }

    private static Optional<String> start() {
        // Asked first, since JCuda would bury a missing driver under a page about its own library.
        if (LIBRARY.isEmpty()) {
            return Optional.of("NVIDIA driver not found. With an NVIDIA GPU on Linux or Windows, install it from"
                    + " https://www.nvidia.com/drivers.");
        }
        return JcudaDriver.start()
                .or(() -> version().major() < OLDEST_MAJOR_VERSION
                        ? Optional.of("the NVIDIA driver stops at CUDA " + version()
                                + ". Install one for CUDA 12 or later from https://www.nvidia.com/drivers.")
                        : Optional.empty());
    }
}
