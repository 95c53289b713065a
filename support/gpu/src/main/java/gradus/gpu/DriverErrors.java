package gradus.gpu;

import gradus.core.GradusException;
import gradus.core.RunFailedException;
import gradus.core.UnavailableException;
import jcuda.driver.CUresult;

/** Turns the driver's error codes into exceptions that name the cure. */
final class DriverErrors {

    private DriverErrors() {}

    /**
     * @param description the driver's own words for the status
     * @param activity what was going on, such as "uploading"
     * @param driver the newest CUDA that the driver supports
     */
    static GradusException of(int status, String description, String activity, Version driver) {
        String message = "The GPU failed while " + activity + ": " + description + "." + cure(status, driver);
        boolean faultOfTheMachine = status == CUresult.CUDA_ERROR_DEVICE_UNAVAILABLE
                || status == CUresult.CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
        return faultOfTheMachine ? new UnavailableException(message) : new RunFailedException(message);
    }

    private static String cure(int status, Version driver) {
        return switch (status) {
            case CUresult.CUDA_ERROR_ILLEGAL_ADDRESS,
                    CUresult.CUDA_ERROR_MISALIGNED_ADDRESS,
                    CUresult.CUDA_ERROR_ILLEGAL_INSTRUCTION,
                    CUresult.CUDA_ERROR_LAUNCH_FAILED ->
                " After a kernel's fault this process cannot use the GPU again; compute-sanitizer shows the line.";
            case CUresult.CUDA_ERROR_OUT_OF_MEMORY -> " Use a smaller size, or end other programs on that GPU.";
            case CUresult.CUDA_ERROR_DEVICE_UNAVAILABLE ->
                " The GPU is in exclusive mode, which admits one process at a time ('nvidia-smi -q -d COMPUTE' shows"
                        + " the mode). End the other process, choose another GPU with --devices, or start one rank"
                        + " for each GPU. An administrator can allow sharing with 'nvidia-smi -c DEFAULT'.";
            case CUresult.CUDA_ERROR_UNSUPPORTED_PTX_VERSION ->
                " NVRTC is newer than the driver, which supports CUDA " + driver + " and cannot read its PTX. Update"
                        + " the driver, or install the matching NVRTC and set CUDA_HOME to it: conda install -c"
                        + " conda-forge cuda-nvrtc=" + driver;
            case CUresult.CUDA_ERROR_LAUNCH_TIMEOUT ->
                " This GPU also drives a display, whose watchdog ends any kernel after a few seconds. Use a smaller"
                        + " size or a faster rung, or choose a GPU without a display with --devices.";
            default -> "";
        };
    }
}
