package gradus.forkjoin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import gradus.core.Settings;
import gradus.core.matmul.Matmul;
import gradus.core.matmul.MatmulJob;
import gradus.core.matmul.MatmulVariant;
import gradus.core.matmul.Shape;
import gradus.platform.ChildJvm;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What must hold for all the CPU rungs together. This is the top CPU module, so it sees them all. */
class CpuLadderTest {

    @ParameterizedTest
    @CsvSource({
        "1, 16, reordered",
        "16, 16, simd.*",
        "2048, 1, simd-packed",
        "2048, 16, threads",
        "4096x1x4096, 1, threads",
        "1x4096x4096, 16, threads",
        "4096x4096x64, 16, threads"
    })
    void autoChoosesByShapeAndThreads(String size, int threads, String expected) {
        Settings settings = Settings.defaults().withThreads(threads);
        assertThat(Matmul.variant(Matmul.AUTO)
                        .resolve(Shape.parse(size), settings)
                        .name())
                .matches(expected);
    }

    @ParameterizedTest
    @CsvSource({"64, simd.*", "128, simd.*", "2048, threads"})
    void aSingleProductStartsThreadsOnlyIfThatEndsItSooner(String size, String expected) {
        Settings settings = Settings.defaults().withThreads(16);
        assertThat(Matmul.variant(Matmul.AUTO)
                        .resolveOnce(Shape.parse(size), settings)
                        .name())
                .matches(expected);
    }

    /** A job sets up its buffers from the shape alone, so the largest shapes need no matrices to be measured. */
    @ParameterizedTest
    @ValueSource(strings = {"46340", "1x1x2147483639", "2147483639x1x1", "1x2147483639x1", "1024x64x2000000"})
    void extraMemoryStaysUnder64MegabytesPlus8PerThread(String size) {
        int threads = 16;
        com.sun.management.ThreadMXBean heap =
                ManagementFactory.getPlatformMXBean(com.sun.management.ThreadMXBean.class);
        for (MatmulVariant variant : Matmul.variants()) {
            long before = heap.getCurrentThreadAllocatedBytes() + nativeBytes();
            try (MatmulJob _ =
                    variant.prepare(Shape.parse(size), Settings.defaults().withThreads(threads))) {
                long extra = heap.getCurrentThreadAllocatedBytes() + nativeBytes() - before;
                int used = variant.rung().tier().usesThreads() ? threads : 1;
                assertThat(extra).as(variant.name()).isLessThan(64_000_000 + 8_000_000L * used);
            }
        }
    }

    @Test
    void withoutTheVectorModuleTheRungsSayWhyAndAutoUsesPlainLoops() throws Exception {
        List<String> command = ChildJvm.command(WithoutVectors.class, List.of()).stream()
                .filter(word -> !word.startsWith("--add-modules"))
                .toList();
        Process child = new ProcessBuilder(command).redirectErrorStream(true).start();
        assertThat(new String(child.getInputStream().readAllBytes(), UTF_8))
                .contains("simd: the Vector API is not loaded", "strassen: the Vector API is not loaded")
                .contains("auto picks blocked", "found 3.0 at (0, 0)");
        assertThat(child.waitFor()).isZero();
    }

    private static long nativeBytes() {
        return ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
                .mapToLong(BufferPoolMXBean::getMemoryUsed)
                .sum();
    }

    static final class WithoutVectors {
        private WithoutVectors() {}

        public static void main(String[] arguments) {
            Settings settings = Settings.defaults();
            for (MatmulVariant variant : Matmul.variants()) {
                System.out.println(variant.name() + ": "
                        + variant.obstacle(settings).or(variant::warning).orElse(""));
            }
            System.out.println("auto picks "
                    + Matmul.variant(Matmul.AUTO)
                            .resolve(Shape.square(500), settings)
                            .name());
            System.out.println(
                    "found " + Matmul.multiply(Shape.square(1), new float[] {1}, new float[] {3}, new float[1]));
        }
    }
}
