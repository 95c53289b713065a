package gradus.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import gradus.core.Settings;
import gradus.gpu.Dim3;
import gradus.gpu.Gpu;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The results of instructions.cu have a real GPU's bits. */
class InstructionsTest {
    private static final int THREADS = 4096;
    private static final int RESULTS = 128;

    /** The hash of all results on an H200. If instructions.cu changes, the test on a GPU shows the new one. */
    private static final int ON_A_GPU = -777623646;

    private static final float[] FLOATS = {
        0,
        -0f,
        1,
        -1,
        0.5f,
        1.5f,
        2.5f,
        65520,
        0x1p31f,
        0x1p63f,
        0x1p-24f,
        Float.MIN_VALUE,
        Float.MIN_NORMAL,
        Float.MAX_VALUE,
        Float.NaN,
        Float.POSITIVE_INFINITY,
        Float.NEGATIVE_INFINITY
    };

    @Test
    void theSimulatorGivesTheRecordedBits() {
        assertThat(Arrays.hashCode(results(Kernels.simulatedGpu()))).isEqualTo(ON_A_GPU);
    }

    @Test
    @Tag("gpu")
    void aGpuGivesTheSameBits() {
        Gpu.obstacle(Settings.defaults()).ifPresent(obstacle -> abort(obstacle));
        long[] real = results(Gpu.of(Settings.defaults())), simulated = results(Kernels.simulatedGpu());

        long[] in = inputs();
        List<String> differences = IntStream.range(0, RESULTS)
                .flatMap(result -> IntStream.iterate(result, i -> i < real.length, i -> i + RESULTS)
                        .filter(i -> real[i] != simulated[i])
                        .limit(2))
                .mapToObj(i -> "result %d of %x and %x is %x, not %x"
                        .formatted(i % RESULTS, in[i / RESULTS], in[partner(i / RESULTS)], simulated[i], real[i]))
                .toList();
        assertThat(differences).isEmpty();
        assertThat(Arrays.hashCode(real)).isEqualTo(ON_A_GPU);
    }

    private static int partner(int thread) {
        return (thread * 7 + thread / 32 + 1) % THREADS;
    }

    private static long[] results(Gpu gpu) {
        long[] out = new long[THREADS * RESULTS];
        Kernels.run(
                gpu,
                gpu.kernel("instructions.cu", "compute"),
                Dim3.of(THREADS / 64),
                Dim3.of(64),
                MemorySegment.ofArray(inputs()),
                MemorySegment.ofArray(out),
                THREADS);
        return out;
    }

    /** Any bits, everyday numbers, and the values at which formats have their edges. */
    private static long[] inputs() {
        SplittableRandom random = new SplittableRandom(1);
        long[] inputs = new long[THREADS];
        Arrays.setAll(inputs, _ -> switch (random.nextInt(5)) {
            case 0 -> random.nextLong();
            case 1 -> Double.doubleToRawLongBits(random.nextGaussian() * 1000);
            case 2 -> Double.doubleToRawLongBits(FLOATS[random.nextInt(FLOATS.length)]);
            case 3 -> pair((float) random.nextGaussian() * 100, (float) random.nextGaussian());
            default -> pair(FLOATS[random.nextInt(FLOATS.length)], FLOATS[random.nextInt(FLOATS.length)]);
        });
        return inputs;
    }

    private static long pair(float low, float high) {
        return (long) Float.floatToRawIntBits(high) << 32 | Integer.toUnsignedLong(Float.floatToRawIntBits(low));
    }
}
