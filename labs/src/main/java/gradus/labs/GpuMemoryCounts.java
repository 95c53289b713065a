package gradus.labs;

import static gradus.labs.Explanation.text;
import static java.util.Objects.requireNonNull;

import gradus.core.Settings;
import gradus.gpu.Gpu;
import gradus.gpu.GpuCounts;
import gradus.gpu.Kernel;
import gradus.gpu.KernelCounts;
import gradus.gpu.Simulator;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToLongFunction;

/**
 * {@link GpuMemory} on the simulated GPU. The kernels are the same, and what is timed there is counted here.
 *
 * <p>{@code ./gradus lab gpu-memory --simulate}
 */
final class GpuMemoryCounts implements Lab<GpuMemoryCounts.Counted> {
    private static final int WORD_BITS = 15;
    private static final int WORDS = 1 << WORD_BITS;
    private static final int PASSES = 4;

    /** The cost of one request at each stride in words, and the counts of all the loads behind those figures. */
    record Counted(
            Map<Integer, Double> sectorsPerRequest,
            Map<Integer, Double> passesPerRequest,
            List<KernelCounts> kernels) {}

    @Override
    public Card card() {
        return new GpuMemory().card();
    }

    @Override
    public Optional<String> obstacle(Settings settings) {
        return Gpu.obstacle(settings);
    }

    @Override
    public Counted measure(Setup setup) {
        Counted counted = new Counted(new LinkedHashMap<>(), new LinkedHashMap<>(), new ArrayList<>());
        try (GpuProbe probe = new GpuProbe(setup.settings())) {
            long words = GpuMemory.numberedWords(probe, WORDS), total = probe.allocate(Long.BYTES);
            Kernel global = probe.gpu().kernel(GpuMemory.FILE, "readGlobal");
            Kernel shared = probe.gpu().kernel(GpuMemory.FILE, "readShared");
            var _ = Simulator.get().takeCounts();
            for (int stride : GpuMemory.GLOBAL_STRIDES) {
                var _ = GpuMemory.readGlobal(probe, global, words, WORD_BITS, stride, 1, total);
                GpuCounts loads = busiestLine(counted, GpuCounts::globalRequests);
                counted.sectorsPerRequest.put(stride, (double) loads.globalSectors() / loads.globalRequests());
            }
            for (int stride : GpuMemory.SHARED_STRIDES) {
                var _ = GpuMemory.readShared(probe, shared, 1, PASSES, stride, total);
                GpuCounts loads = busiestLine(counted, GpuCounts::sharedRequests);
                counted.passesPerRequest.put(stride, (double) loads.sharedPasses() / loads.sharedRequests());
            }
        }
        return counted;
    }

    /** The counts of the line with the loads, in the kernel that has just run. */
    private static GpuCounts busiestLine(Counted counted, ToLongFunction<GpuCounts> requests) {
        counted.kernels.addAll(Simulator.get().takeCounts());
        return counted.kernels.getLast().lines().stream()
                .map(KernelCounts.Line::counts)
                .max(Comparator.comparingLong(requests))
                .orElseThrow();
    }

    @Override
    public List<KernelCounts> counts(Counted counted) {
        return counted.kernels;
    }

    @Override
    public List<Picture> draw(Counted counted) {
        return List.of(
                bars("Global memory: sectors of 32 bytes for each request", counted.sectorsPerRequest)
                        .noting("A stride is the words between neighbouring threads. A request is one load of a warp."),
                bars("Shared memory: passes for each request", counted.passesPerRequest));
    }

    private static Picture bars(String title, Map<Integer, Double> byStride) {
        List<Picture.Bar> bars = byStride.entrySet().stream()
                .map(entry -> new Picture.Bar("stride " + entry.getKey(), entry.getValue(), ""))
                .toList();
        return new Picture(title, Picture.Origin.SIMULATED, new Picture.Bars(bars), "");
    }

    @Override
    public Explanation explain(Counted counted) {
        Map<Integer, Double> sectors = counted.sectorsPerRequest, passes = counted.passesPerRequest;
        return Explanation.shown(
                text(
                        "Neighbouring threads needed %.0f sectors of 32 bytes for one load of a warp. Threads that were 32 words apart needed %.0f, and used 4 bytes of each.",
                        requireNonNull(sectors.get(1)), requireNonNull(sectors.get(32))),
                text(
                        "A load from shared memory took %.0f pass at a stride of 1, %.0f at 32, and %.0f again at 33.",
                        requireNonNull(passes.get(1)), requireNonNull(passes.get(32)), requireNonNull(passes.get(33))),
                "These are counts of the simulated GPU, not times. On a real GPU, this lab measures what they cost.");
    }
}
