package gradus.cli;

import gradus.cuda.internal.CudaInstallation;
import gradus.harness.internal.Machine;

/** This machine, as results and headings name it. */
final class Hardware {
    private Hardware() {}

    static Machine machine() {
        return Machine.here(CudaInstallation.inspect().devices().stream()
                .map(CudaInstallation.Device::name)
                .toList());
    }

    static String summary(Machine machine) {
        String gpus = machine.gpus().isEmpty() ? "" : "; " + String.join(", ", machine.gpus());
        return machine.cpu() + ", " + Figures.count(machine.cores(), "core") + gpus;
    }
}
