package gradus.cli.internal;

import gradus.core.internal.Words;
import gradus.cuda.internal.CudaInstallation;
import gradus.harness.internal.Machine;
import java.util.List;

/** This machine, as results and headings name it. */
public final class Hardware {
    private Hardware() {}

    public static Machine machine() {
        return Machine.here(CudaInstallation.inspect().devices().stream()
                .map(CudaInstallation.Device::name)
                .toList());
    }

    public static String summary(Machine machine) {
        return summary(machine.cpu(), machine.cores(), machine.gpus());
    }

    public static String summary(String cpu, int cores, List<String> gpus) {
        return cpu + ", " + Words.count(cores, "core") + (gpus.isEmpty() ? "" : "; " + String.join(", ", gpus));
    }
}
