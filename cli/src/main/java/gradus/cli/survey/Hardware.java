package gradus.cli.survey;

import gradus.cuda.CudaInstallation;
import gradus.harness.results.Machine;

/** This machine, as results and headings name it. */
public final class Hardware {
    private Hardware() {}

    public static Machine machine() {
        return Machine.here(CudaInstallation.inspect().devices().stream()
                .map(CudaInstallation.Device::name)
                .toList());
    }
}
