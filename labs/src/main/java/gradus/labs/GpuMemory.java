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
    static final String FILE = "labs/memory.cu";
    static final List<Integer> GLOBAL_STRIDES = List.of(1, 2, 4, 8, 16, 32);
    static final List<Integer> SHARED_STRIDES = List.of(1, 2, 4, 8, 16, 32, 33);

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
    public Optional<Lab<?>> simulated() {
        return Optional.of(new GpuMemoryCounts());
    }

    @Override
    public Measured measure(Setup setup) {
        try (GpuProbe probe = new GpuProbe(setup.settings())) {
            return new Measured(
                    probe.gpu().name(), global(probe, setup.seconds() / 2), shared(probe, setup.seconds() / 2));
        }
    }

    private static Map<Integer, Estimate> global(GpuProbe probe, double budget) {
        long words = numberedWords(probe, WORDS), total = probe.allocate(Long.BYTES);
        Kernel read = probe.gpu().kernel(FILE, "readGlobal");
        return Rounds.estimate(
                budget, GLOBAL_STRIDES, stride -> readGlobal(probe, read, words, WORD_BITS, stride, LAUNCHES, total));
    }

    private static Map<Integer, Estimate> shared(GpuProbe probe, double budget) {
        long total = probe.allocate(Long.BYTES);
        Kernel read = probe.gpu().kernel(FILE, "readShared");
        int blocks = 4 * probe.gpu().multiprocessors();
        return Rounds.estimate(
                budget, SHARED_STRIDES, stride -> readShared(probe, read, blocks, PASSES, stride, total));
    }

    /** The address of words that each hold their own index. */
    static long numberedWords(GpuProbe probe, int count) {
        long words = probe.allocate(4L * count);
        probe.time(1, probe.gpu().kernel(FILE, "number"), count / THREADS, THREADS, words);
        return words;
    }

    /** Reads 2^bits words in each launch, checks their total, and returns GB/s. */
    static double readGlobal(GpuProbe probe, Kernel read, long words, int bits, int stride, int launches, long total) {
        int count = 1 << bits;
        probe.clear(total, Long.BYTES);
        double seconds =
                probe.time(launches, read, count / (THREADS * LOADS), THREADS, words, bits, stride, LOADS, total);
        probe.require(total, launches * sumBelow(count));
        return 4.0 * count * launches / seconds / 1e9;
    }

    static double readShared(GpuProbe probe, Kernel read, int blocks, int passes, int stride, long total) {
        long warpPasses = (long) blocks * (THREADS / WARP) * passes;
        probe.clear(total, Long.BYTES);
        double seconds = probe.time(1, read, blocks, THREADS, stride, passes, total);
        probe.require(total, warpPasses * WARP * sumBelow(WARP) * (stride + 1));
        return 4.0 * warpPasses * WARP * WARP / seconds / 1e9;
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
