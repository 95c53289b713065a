package gradus.gpu;

import gradus.core.RunFailedException;
import java.util.List;
import java.util.Optional;
import jcuda.driver.CUresult;
import jcuda.driver.JCudaDriver;

/** NVIDIA's driver, which the first use of this class starts. */
public final class Driver {
    private static final int OLDEST_MAJOR_VERSION = 12;
    private static final String INSTALL = "Install one for CUDA 12 or later from https://www.nvidia.com/drivers.";
    private static final Optional<NativeLibrary> LIBRARY =
            NativeLibrary.open(NativeLibrary.WINDOWS ? "nvcuda.dll" : "libcuda.so.1");
    private static final Optional<String> OBSTACLE = start();

    private Driver() {}

    /** Why no GPU can be used, and the cure. Questions for the driver need this to be empty. */
    public static Optional<String> obstacle() {
        return OBSTACLE;
    }

    /** The newest CUDA that the driver supports. */
    public static Version version() {
        int[] version = {0};
        check(JCudaDriver.cuDriverGetVersion(version), "reading the driver's version");
        return new Version(version[0] / 1000, version[0] % 1000 / 10);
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

    public static int deviceCount() {
        int[] count = {0};
        check(JCudaDriver.cuDeviceGetCount(count), "counting GPUs");
        return count[0];
    }

    /** Turns a driver call's status into an exception that says what was going on, such as "uploading". */
    public static void check(int status, String activity) {
        if (status != CUresult.CUDA_SUCCESS) {
            throw new RunFailedException(
                    "The GPU failed while " + activity + ": " + describe(status) + "." + cure(status));
        }
    }

    /** Calls the driver past JCuda, for what that cannot express. Returns the status. */
    static int call(String function, Object... arguments) {
        return LIBRARY.orElseThrow().call(function, arguments);
    }

    private static String cure(int status) {
        return switch (status) {
            case CUresult.CUDA_ERROR_ILLEGAL_ADDRESS,
                    CUresult.CUDA_ERROR_MISALIGNED_ADDRESS,
                    CUresult.CUDA_ERROR_ILLEGAL_INSTRUCTION,
                    CUresult.CUDA_ERROR_LAUNCH_FAILED ->
                " After a kernel's fault this process cannot use the GPU again; compute-sanitizer shows the line.";
            case CUresult.CUDA_ERROR_OUT_OF_MEMORY -> " Use a smaller size, or end other programs on that GPU.";
            default -> "";
        };
    }

    private static String describe(int status) {
        String[] text = {"unknown error"};
        JCudaDriver.cuGetErrorString(status, text);
        return text[0] + " (" + CUresult.stringFor(status) + ")";
    }

    private static Optional<String> start() {
        // Asked first, since JCuda would bury a missing driver under a page about its own library.
        if (LIBRARY.isEmpty()) {
            return Optional.of("NVIDIA driver not found. With an NVIDIA GPU on Linux or Windows, install it from"
                    + " https://www.nvidia.com/drivers.");
        }
        if (!JcudaNatives.load(() -> JCudaDriver.setExceptionsEnabled(false))) {
            return Optional.of("JCuda's native library did not load. " + JcudaNatives.CURE);
        }
        int status = JCudaDriver.cuInit(0);
        if (status == CUresult.CUDA_ERROR_NO_DEVICE) {
            return Optional.of("the NVIDIA driver sees no GPU. Check nvidia-smi and CUDA_VISIBLE_DEVICES.");
        }
        if (status != CUresult.CUDA_SUCCESS) {
            return Optional.of("the NVIDIA driver did not start: " + describe(status) + ". Check nvidia-smi.");
        }
        return version().major() < OLDEST_MAJOR_VERSION
                ? Optional.of("the NVIDIA driver stops at CUDA " + version() + ". " + INSTALL)
                : Optional.empty();
    }
}
