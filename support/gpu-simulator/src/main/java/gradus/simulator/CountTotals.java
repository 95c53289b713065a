package gradus.simulator;

import gradus.gpu.GpuCounts;
import gradus.gpu.KernelCounts;
import gradus.simulator.machine.KernelLaunch;
import gradus.simulator.ptx.SourceLine;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Adds up the counts of finished launches, by kernel and by line of the kernel's own file. */
final class CountTotals {
    private static final Comparator<SourceLine> BY_PLACE =
            Comparator.comparing(SourceLine::file).thenComparingInt(SourceLine::line);

    private final Map<String, Map<SourceLine, GpuCounts>> lines = new LinkedHashMap<>();
    private final Map<String, Integer> launches = new HashMap<>();

    synchronized void add(KernelLaunch launch) {
        Map<SourceLine, GpuCounts> ofKernel = lines.computeIfAbsent(launch.name(), _ -> new TreeMap<>(BY_PLACE));
        launch.forEachLine((line, counts) -> ofKernel.merge(line.inKernelFile(), counts, GpuCounts::plus));
        launches.merge(launch.name(), 1, Integer::sum);
    }

    synchronized List<KernelCounts> take() {
        List<KernelCounts> kernels = lines.entrySet().stream()
                .map(kernel -> summarise(kernel.getKey(), kernel.getValue()))
                .toList();
        lines.clear();
        launches.clear();
        return kernels;
    }

    private KernelCounts summarise(String kernel, Map<SourceLine, GpuCounts> byLine) {
        return new KernelCounts(
                kernel,
                launches.getOrDefault(kernel, 0),
                byLine.values().stream().reduce(GpuCounts.ZERO, GpuCounts::plus),
                byLine.entrySet().stream()
                        .map(each -> new KernelCounts.Line(
                                each.getKey().file(), each.getKey().line(), each.getValue()))
                        .toList());
    }
}
