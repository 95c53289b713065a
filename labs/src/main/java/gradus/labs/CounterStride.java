package gradus.labs;

import static gradus.core.Memory.PAGE_BYTES;
import static gradus.labs.Explanation.text;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import gradus.core.RunFailedException;
import gradus.gpu.Gpu;
import gradus.gpu.Kernel;
import gradus.harness.results.Estimate;
import gradus.labs.Picture.Bar;
import gradus.labs.Picture.Bars;
import gradus.labs.Picture.Blank;
import gradus.labs.Picture.Origin;
import gradus.platform.ParallelTimer;
import gradus.threads.team.Team;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Atomic additions to counters that nobody shares, at strides from 8 bytes to 64 KiB. Counters that lie too close fight
 * over a cache line. On one network card, counters that lay too far apart were slower still.
 *
 * <p>{@code ./gradus lab counter-stride}
 */
final class CounterStride implements Lab<CounterStride.Measured> {
    static final List<Integer> STRIDES = List.of(8, 16, 32, 64, 128, 512, 4096, 8192, 65_536);

    /** The stride of the library's own counters, and that of DeepEP's in the report below. */
    private static final int PADDED = 128;

    private static final int FAR = 8192;

    // Millions of remote atomics a second on a ConnectX-8, at a stride of 64 bytes and of 4 KiB or more.
    private static final double NIC_NEAR = 24.33;
    private static final double NIC_FAR = 1.30;
    private static final String NIC_SOURCE = "https://github.com/deepseek-ai/DeepEP/issues/793";

    private static final VarHandle COUNTER = JAVA_LONG.varHandle();
    private static final int ADDS = 100_000;

    private static final int GPU_COUNTERS = 128;
    private static final int GPU_WARPS = 32;
    private static final int GPU_ADDS = 8192;

    /** Rates are in millions of additions a second over all counters, by stride in bytes. */
    record Measured(
            LabThreads threads,
            Map<Integer, Estimate> cpu,
            @Nullable OnGpu gpu,
            @Nullable String gpuSkipped) {}

    record OnGpu(String name, Map<Integer, Estimate> rates) {}

    @Override
    public Card card() {
        return new Card(
                "counter-stride",
                Level.SECOND_COURSE,
                "counters from 8 bytes to 64 KiB apart",
                "Each thread adds to a counter of its own, and never touches another's. Can it matter how far apart the"
                        + " counters lie? If so, is further always better?",
                List.of(
                        "A core must own a whole cache line, usually 64 bytes, to write to it. Counters that lie"
                                + " in one line make the cores take the line from each other, though no counter is shared."
                                + " That is false sharing, and padding cures it.",
                        "Further is not always better. DeepEP, a library for machine learning, put its counters 8"
                                + " KiB apart, and its users found a network card 19 times slower for it."));
    }

    @Override
    public Measured measure(Setup setup) {
        Optional<String> noGpu = Gpu.hardwareObstacle(setup.settings());
        return noGpu.isPresent()
                ? new Measured(setup.threads(), onCpu(setup, setup.seconds()), null, noGpu.get())
                : new Measured(setup.threads(), onCpu(setup, setup.seconds() * 0.7), onGpu(setup), null);
    }

    private static Map<Integer, Estimate> onCpu(Setup setup, double budget) {
        int threads = setup.settings().threads();
        MemorySegment memory = Arena.ofAuto().allocate((long) threads * STRIDES.getLast(), PAGE_BYTES);
        try (Team team = new Team(threads)) {
            return Rounds.estimate(budget, STRIDES, stride -> {
                memory.fill((byte) 0);
                ParallelTimer timer = new ParallelTimer(threads);
                team.run(thread -> timer.run(() -> count(memory, (long) thread * stride)));
                return threads * (ADDS / timer.seconds()) / 1e6;
            });
        }
    }

    private static void count(MemorySegment memory, long offset) {
        long before = 0;
        for (int i = 0; i < ADDS; i++) {
            before = (long) COUNTER.getAndAdd(memory, offset, 1L);
        }
        if (before != ADDS - 1) {
            throw new RunFailedException("Two threads shared the counter at byte " + offset + ".");
        }
    }

    private static OnGpu onGpu(Setup setup) {
        try (GpuProbe probe = new GpuProbe(setup.settings())) {
            Kernel count = probe.gpu().kernel("labs/counters.cu", "count");
            long counters = probe.allocate((long) GPU_COUNTERS * STRIDES.getLast());
            return new OnGpu(probe.gpu().name(), Rounds.estimate(setup.seconds() * 0.3, STRIDES, stride -> {
                probe.clear(counters, (long) GPU_COUNTERS * stride);
                double seconds = probe.time(1, count, GPU_COUNTERS, 32 * GPU_WARPS, counters, stride, GPU_ADDS);
                for (long counter = 0; counter < GPU_COUNTERS; counter++) {
                    probe.require(counters + counter * stride, (long) GPU_WARPS * GPU_ADDS);
                }
                return (double) GPU_COUNTERS * GPU_WARPS * GPU_ADDS / seconds / 1e6;
            }));
        }
    }

    @Override
    public List<Picture> draw(Measured measured) {
        String unit = ": million atomic adds a second";
        OnGpu gpu = measured.gpu;
        Bars nic = new Bars(List.of(new Bar(bytes(64), NIC_NEAR, ""), new Bar("4 KiB and up", NIC_FAR, "")));
        return List.of(
                Picture.medians(
                        "CPU, " + measured.threads.count() + " threads" + unit, measured.cpu, CounterStride::bytes),
                gpu == null
                        ? new Picture("GPU", Origin.SKIPPED, new Blank(), String.valueOf(measured.gpuSkipped))
                        : Picture.medians("GPU" + unit, gpu.rates, CounterStride::bytes)
                                .noting(GPU_COUNTERS + " blocks, each with a counter, on " + gpu.name + "."),
                new Picture(
                        "A network card" + unit,
                        Origin.PUBLISHED,
                        nic,
                        "Remote atomics on a ConnectX-8, as measured by DeepEP's users: " + NIC_SOURCE));
    }

    private static String bytes(int stride) {
        return stride < 1024 ? stride + " B" : stride / 1024 + " KiB";
    }

    @Override
    public Explanation explain(Measured measured) {
        Explanation explanation = falseSharing(measured);
        String far = farCost(measured.cpu) + " on this CPU";
        if (measured.gpu != null) {
            explanation = explanation.and(onGpu(measured.gpu.rates));
            far += ", and " + farCost(measured.gpu.rates) + " on this GPU";
        }
        return explanation.and("Against 128 bytes, a stride of 8 KiB " + far + ".");
    }

    private static Explanation falseSharing(Measured measured) {
        Estimate packed = Rounds.of(measured.cpu, 8), padded = Rounds.of(measured.cpu, PADDED);
        String seen = text(
                "The CPU made %,.0f million additions a second with counters 8 bytes apart, and %,.0f million at 128.",
                packed.median(), padded.median());
        Explanation verdict = measured.threads.compare(seen, padded, packed);
        return verdict.shown()
                ? Explanation.shown(text(
                        "%s That factor of %.1f is false sharing. From %s on, the cost was gone.",
                        seen, padded.over(packed), bytes(firstFreeStride(measured.cpu))))
                : verdict;
    }

    private static String onGpu(Map<Integer, Estimate> rates) {
        Estimate packed = Rounds.of(rates, 8), padded = Rounds.of(rates, PADDED);
        return padded.isClearlyAbove(packed)
                ? text(
                        "The GPU was %.1f times faster at 128 bytes than at 8. No line changes hands there: atomics are"
                                + " done in the L2 cache, and counters that share a line queue at one slice of it.",
                        padded.over(packed))
                : "The GPU was not clearly faster at 128 bytes than at 8.";
    }

    private static int firstFreeStride(Map<Integer, Estimate> rates) {
        Estimate padded = Rounds.of(rates, PADDED);
        return STRIDES.stream()
                .filter(stride -> stride < PADDED && padded.isClearlyAbove(Rounds.of(rates, stride)))
                .mapToInt(stride -> 2 * stride)
                .max()
                .orElseThrow();
    }

    private static String farCost(Map<Integer, Estimate> rates) {
        Estimate padded = Rounds.of(rates, PADDED), far = Rounds.of(rates, FAR);
        if (far.isClearlyAbove(padded)) {
            return text("was %.1f times faster", far.over(padded));
        }
        return padded.isClearlyAbove(far)
                ? text("was %.1f times slower", padded.over(far))
                : "made no clear difference";
    }
}
