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
    public Card card() {
        return new Card(
                "gpu-memory",
                Level.SECOND_COURSE,
                "which words a warp loads",
                "A GPU runs its threads in groups of 32, called warps. Each thread of a warp loads one"
                        + " word from global memory, the card's main memory. Does it matter whether those words are"
                        + " neighbours? And in shared memory, which is on the chip, which is faster: 32 words apart,"
                        + " or 33?",
                List.of(
                        "Global memory comes in sectors of 32 bytes. Neighbouring threads share each sector,"
                                + " which is called coalescing. Scattered threads use 4 bytes of each. This is the step from"
                                + " cuda-naive to cuda-coalesced.",
                        "Shared memory has 32 banks, and each serves one word at a time. At a stride of 32 a"
                                + " whole warp queues at one bank: a bank conflict. One word of padding sends each thread to"
                                + " its own bank again."));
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
        String global = text(
                "Global memory gave %,.0f GB/s to neighbours and %,.0f at a stride of 32.",
                together.median(), apart.median());
        String shared = text(
                "Shared memory gave %,.0f GB/s at a stride of 1, %,.0f at 32 and %,.0f at 33.",
                spread.median(), oneBank.median(), padded.median());
        return Explanation.compare(
                        text("%s That is %.1f times as long.", global, together.over(apart)), together, apart)
                .and(Explanation.compare(shared, padded.median() < spread.median() ? padded : spread, oneBank));
    }
}
