package gradus.cli.survey;

import gradus.cuda.CudaInstallation;
import gradus.gpu.Gpu;
import gradus.harness.results.Machine;

/** This machine, as results and headings name it. */
public final class Hardware {
    private Hardware() {}

    public static Machine machine() {
        return Machine.here(CudaInstallation.gpus().stream().map(Gpu::name).toList());
    }
}
