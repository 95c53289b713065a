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
        for (KernelCounts kernel : kernels) {
            List<KernelCounts.Line> lines = kernel.lines().stream()
                    .filter(line -> isNotable(line.counts()))
                    .toList();
            List<List<String>> rows =
                    lines.stream().map(line -> row(place(line), line.counts())).toList();
            List<String> sources =
                    lines.stream().flatMap(line -> source(line).stream()).toList();
            if (!rows.isEmpty()) {
                terminal.print(Table.of("The kernel " + kernel.kernel(), headings("line"), rows, List.of()));
                sources.forEach(source -> terminal.line(terminal.styled(Terminal.Style.FAINT, source)));
            }
        }
        List<List<String>> rows = kernels.stream()
                .map(kernel -> row(kernel.kernel(), kernel.counts()))
                .toList();
        terminal.print(Table.of("Counts of the simulated GPU", headings("kernel"), rows, LEGEND));
    }

    static List<String> headings(String first) {
        return List.of(first, "instructions", "idle", "sectors", "/request", "passes", "conflicts");
    }

    static List<String> row(String name, GpuCounts counts) {
        boolean global = counts.globalRequests() > 0, shared = counts.sharedRequests() > 0;
        return List.of(
                name,
                count(counts.warpInstructions()),
                Math.round(100 * idleShare(counts)) + "%",
                global ? count(counts.globalSectors()) : "",
                global
                        ? String.format(Locale.ROOT, "%.1f", (double) counts.globalSectors() / counts.globalRequests())
                        : "",
                shared ? count(counts.sharedPasses()) : "",
                shared ? count(counts.bankConflicts()) : "");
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
