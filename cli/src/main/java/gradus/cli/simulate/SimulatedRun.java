package gradus.cli.simulate;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import gradus.cli.terminal.Terminal;
import gradus.core.RunFailedException;
import gradus.gpu.GpuCounts;
import gradus.gpu.KernelCounts;
import gradus.gpu.KernelSource;
import gradus.gpu.Simulator;
import gradus.report.text.Json;
import gradus.report.text.Table;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/** What the simulated GPU counted during a command, in place of the command's times. */
public record SimulatedRun(List<KernelCounts> kernels) {

    static final List<String> LEGEND = List.of(
            "instructions: of PTX, counted once for a warp. idle: the share of their 32 lanes that took no part.",
            "sectors: pieces of 32 bytes of global memory; 32 neighbouring floats are 4 in one request.",
            "passes: through the banks of shared memory. conflicts: those that a better layout would save.",
            "Counts are not times: the simulated GPU has no cache and no clock.");

    /** The keys under which a result has its times and rates. */
    private static final Pattern TIME_KEY = Pattern.compile("(?i).*(seconds?|nanos|flops|speedup)|phases|rounds");

    /** Takes the counts of all that has run since the last call. */
    public static SimulatedRun take() {
        return new SimulatedRun(Simulator.get().takeCounts());
    }

    /** A result's JSON without its times, and with the counts. */
    public ObjectNode json(Object result) {
        ObjectNode json = (ObjectNode) Json.tree(result);
        removeTimes(json);
        json.put("simulated", true).set("counts", Json.tree(total()));
        return json.set("kernels", Json.tree(kernels));
    }

    GpuCounts total() {
        return KernelCounts.total(kernels);
    }

    /** A table of the kernels, and for each the source lines that use memory or that leave many lanes idle. */
    public void print(Terminal terminal) {
        var totals = new Table.Builder();
        for (KernelCounts kernel : kernels) {
            addCounts(totals.row("kernel", kernel.kernel()), kernel.counts());
            List<KernelCounts.Line> lines = kernel.lines().stream()
                    .filter(line -> isNotable(line.counts()))
                    .toList();
            var table = new Table.Builder();
            lines.forEach(line -> addCounts(table.row("line", place(line)), line.counts()));
            if (!lines.isEmpty()) {
                terminal.print(table.titled("The kernel " + kernel.kernel(), List.of()));
            }
            lines.forEach(line ->
                    source(line).forEach(text -> terminal.line(terminal.styled(Terminal.Style.FAINT, text))));
        }
        terminal.print(totals.titled("Counts of the simulated GPU", LEGEND));
    }

    /** Adds the counts to the table's last row. */
    static void addCounts(Table.Builder table, GpuCounts counts) {
        boolean global = counts.globalRequests() > 0, shared = counts.sharedRequests() > 0;
        double perRequest = (double) counts.globalSectors() / counts.globalRequests();
        table.cell("instructions", count(counts.warpInstructions()))
                .cell("idle", Math.round(100 * idleShare(counts)) + "%")
                .cell("sectors", global ? count(counts.globalSectors()) : "")
                .cell("/request", global ? String.format(Locale.ROOT, "%.1f", perRequest) : "")
                .cell("passes", shared ? count(counts.sharedPasses()) : "")
                .cell("conflicts", shared ? count(counts.bankConflicts()) : "");
    }

    private boolean isNotable(GpuCounts line) {
        GpuCounts all = total();
        return 100 * line.globalSectors() > all.globalSectors()
                || 100 * line.sharedPasses() > all.sharedPasses()
                || line.idleLanes() > all.warpInstructions();
    }

    private static double idleShare(GpuCounts counts) {
        return counts.idleLanes() / (32.0 * Math.max(1, counts.warpInstructions()));
    }

    private static String place(KernelCounts.Line line) {
        return line.line() == 0 ? "unknown" : line.file() + ":" + line.line();
    }

    /** The line's text, as far as it fits. */
    private static List<String> source(KernelCounts.Line line) {
        try {
            return KernelSource.load(line.file())
                    .text()
                    .lines()
                    .skip(Math.max(0, line.line() - 1))
                    .limit(Math.min(1, line.line()))
                    .map(text -> String.format(Locale.ROOT, "%4d  %.74s", line.line(), text.strip()))
                    .toList();
        } catch (RunFailedException notAmongTheResources) {
            return List.of();
        }
    }

    private static String count(long count) {
        return String.format(Locale.ROOT, "%,d", count);
    }

    private static void removeTimes(JsonNode node) {
        if (node instanceof ObjectNode object) {
            object.remove(object.properties().stream()
                    .map(Map.Entry::getKey)
                    .filter(TIME_KEY.asMatchPredicate())
                    .toList());
        }
        node.forEach(SimulatedRun::removeTimes);
    }
}
