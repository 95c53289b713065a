package gradus.report.text;

import gradus.core.Words;
import gradus.harness.bench.Machine;
import java.util.List;

/** A machine in a few words. */
public final class Machines {
    private Machines() {}

    public static String summary(Machine machine) {
        return summary(machine.cpu(), machine.cores(), machine.gpus());
    }

    public static String summary(String cpu, int cores, List<String> gpus) {
        return cpu + ", " + Words.count(cores, "core") + (gpus.isEmpty() ? "" : "; " + String.join(", ", gpus));
    }
}
