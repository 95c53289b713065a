package gradus.labs;

import static gradus.labs.Explanation.text;

import gradus.core.Settings;
import gradus.gpu.Gpu;
import gradus.gpu.Kernel;
import gradus.harness.results.Estimate;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The same loads on a GPU, with neighbouring threads ever further apart: from global memory, which shows coalescing,
 * and from shared memory, which shows bank conflicts. The kernels are in {@code labs/memory.cu}.
 *
 * <p>{@code ./gradus lab gpu-memory}
 */
final class GpuMemory implements Lab<GpuMemory.Measured> {
    private static final String FILE = "labs/memory.cu";
    private static final int WARP = 32;
    private static final int THREADS = 256;

    /** 256 MiB, several times any L2 cache. */
    private static final int WORD_BITS = 26;

    private static final int WORDS = 1 << WORD_BITS;
    private static final int LOADS = 16;

    /** One pass takes as little as 0.1 ms, so a sample is several. */
    private static final int LAUNCHES = 8;

    private static final int PASSES = 512;

    /** Both are in GB/s of words that were asked for, by the stride in words. */
    record Measured(String gpu, Map<Integer, Estimate> global, Map<Integer, Estimate> shared) {}

    @Override
    public String name() {
        return "gpu-memory";
    }

    @Override
    public String topic() {
        return "coalescing and bank conflicts";
    }

    @Override
    public String question() {
        return "The 32 threads of a warp each load one word. Does it matter whether those words are neighbours? And in"
                + " shared memory, which is faster: 32 words apart, or 33?";
    }

    @Override
    public Optional<String> obstacle(Settings settings) {
        return Gpu.obstacle(settings);
    }

    @Override
    public Measured measure(Setup setup) {
        try (GpuProbe probe = new GpuProbe(setup.settings())) {
            return new Measured(
                    probe.gpu().name(), global(probe, setup.seconds() / 2), shared(probe, setup.seconds() / 2));
        }
    }

    private static Map<Integer, Estimate> global(GpuProbe probe, double budget) {
        long words = probe.allocate(4L * WORDS), total = probe.allocate(Long.BYTES);
        probe.time(1, probe.gpu().kernel(FILE, "number"), WORDS / THREADS, THREADS, words);
        Kernel read = probe.gpu().kernel(FILE, "readGlobal");
        int blocks = WORDS / (THREADS * LOADS);
        return Rounds.estimate(budget, List.of(1, 2, 4, 8, 16, 32), stride -> {
            probe.clear(total, Long.BYTES);
            double seconds = probe.time(LAUNCHES, read, blocks, THREADS, words, WORD_BITS, stride, LOADS, total);
            probe.require(total, LAUNCHES * sumBelow(WORDS));
            return 4.0 * WORDS * LAUNCHES / seconds / 1e9;
        });
    }

    private static Map<Integer, Estimate> shared(GpuProbe probe, double budget) {
        long total = probe.allocate(Long.BYTES);
        Kernel read = probe.gpu().kernel(FILE, "readShared");
        int blocks = 4 * probe.gpu().multiprocessors();
        long warpPasses = (long) blocks * (THREADS / WARP) * PASSES;
        return Rounds.estimate(budget, List.of(1, 2, 4, 8, 16, 32, 33), stride -> {
            probe.clear(total, Long.BYTES);
            double seconds = probe.time(1, read, blocks, THREADS, stride, PASSES, total);
            probe.require(total, warpPasses * WARP * sumBelow(WARP) * (stride + 1));
            return 4.0 * warpPasses * WARP * WARP / seconds / 1e9;
        });
    }

    private static long sumBelow(long end) {
        return end * (end - 1) / 2;
    }

    @Override
    public List<Picture> draw(Measured measured) {
        return List.of(
                Picture.medians("Global memory: useful GB/s", measured.global, stride -> "stride " + stride)
                        .noting("A stride is the words between neighbouring threads. On " + measured.gpu + "."),
                Picture.medians("Shared memory: GB/s", measured.shared, stride -> "stride " + stride));
    }

    @Override
    public Explanation explain(Measured measured) {
        Estimate together = Rounds.of(measured.global, 1), apart = Rounds.of(measured.global, WARP);
        Estimate spread = Rounds.of(measured.shared, 1),
                oneBank = Rounds.of(measured.shared, WARP),
                padded = Rounds.of(measured.shared, WARP + 1);
        boolean coalescing = together.isClearlyAbove(apart);
        boolean conflicts = spread.isClearlyAbove(oneBank) && padded.isClearlyAbove(oneBank);
        String global = text(
                "Global memory gave %,.0f GB/s to neighbours and %,.0f at a stride of 32.",
                together.median(), apart.median());
        String shared = text(
                "Shared memory gave %,.0f GB/s at a stride of 1, %,.0f at 32 and %,.0f at 33.",
                spread.median(), oneBank.median(), padded.median());
        if (!coalescing && !conflicts) {
            return Explanation.notShown(global + " " + shared, Explanation.NOISE);
        }
        return Explanation.shown(
                coalescing
                        ? text(
                                "%s Memory comes in pieces of 32 bytes or more. Neighbouring threads share each piece;"
                                        + " scattered ones use 4 bytes of it, and here took %.1f times as long. This is"
                                        + " the step from cuda-naive to cuda-coalesced.",
                                global, together.over(apart))
                        : global + " That is no clear sign of coalescing.",
                conflicts
                        ? text(
                                "%s It has 32 banks. At a stride of 32 a whole warp queues at one of them, which took"
                                        + " %.1f times as long. One word of padding sends each thread to its own again.",
                                shared, spread.over(oneBank))
                        : shared + " That is no clear sign of bank conflicts.");
    }
}
