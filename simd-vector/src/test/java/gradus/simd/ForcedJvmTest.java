package gradus.simd;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.management.ThreadMXBean;
import gradus.core.Settings;
import gradus.core.matmul.MatmulJob;
import gradus.core.matmul.MatmulVariant;
import gradus.core.matmul.Shape;
import gradus.harness.matmul.Conformance;
import gradus.platform.ChildJvm;
import gradus.simd.gemm.Jit;
import gradus.simd.gemm.Lanes;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The kernel is chosen once per JVM, so each choice gets a JVM of its own. */
class ForcedJvmTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({"4, -XX:MaxVectorSize=16", "8, -XX:UseAVX=2", "16, -XX:MaxVectorSize=64"})
    @Tag("slow")
    void conformsAndAllocatesNothingAtEachWidth(int lanes, String flag) throws Exception {
        assumeTrue(Lanes.LANES >= lanes, "this processor's vectors have only " + Lanes.LANES + " lanes");
        assumeTrue(!flag.contains("AVX") || System.getProperty("os.arch").matches("amd64|x86_64"), "not an x86");
        assertThat(run(flag))
                .contains("simd: " + lanes + " lanes", "simd-packed: " + lanes + " lanes")
                .doesNotContain("emulates");
    }

    @Test
    void conformsAndWarnsWithoutFma() throws Exception {
        assertThat(run("-XX:-UseFMA")).contains("tile, no FMA", "has no fused multiply-add");
    }

    @Test
    void conformsWarnsAndStaysOutOfAutoWithoutC2() throws Exception {
        assertThat(run("-XX:TieredStopAtLevel=1")).contains("emulates vectors").doesNotContain("offered to auto");
    }

    private String run(String flag) throws Exception {
        List<String> command = new ArrayList<>(ChildJvm.command(Child.class, List.of()));
        command.add(command.indexOf("-cp"), flag);
        Path log = folder.resolve("log");
        Process child = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            assertThat(child.waitFor(2, MINUTES)).as("the child ends").isTrue();
        } finally {
            ChildJvm.kill(child.toHandle());
        }
        String output = Files.readString(log);
        assertThat(child.exitValue()).as(output).isZero();
        return output;
    }

    static final class Child {
        /** Whole tiles, and some 20,000 vector operations: were they boxed, a run would allocate megabytes. */
        private static final Shape SHAPE = new Shape(48, 128, 64);

        private Child() {}

        public static void main(String[] arguments) {
            Settings settings = Settings.defaults();
            for (MatmulVariant variant : List.of(new Simd(), new SimdPacked())) {
                variant.warmUp(settings);
                try (MatmulJob job = variant.prepare(SHAPE, settings)) {
                    System.out.println(variant.name() + ": " + job.detail().orElseThrow());
                    if (!Jit.EMULATES_VECTORS) {
                        assertThat(leastAllocation(job))
                                .as("bytes allocated by a warm " + variant.name())
                                .isLessThan(1024);
                    }
                }
                Conformance.assertPasses(variant, settings, Jit.EMULATES_VECTORS ? 3e5 : 3e6);
                variant.warning().ifPresent(System.out::println);
                variant.estimateSeconds(SHAPE, settings).ifPresent(_ -> System.out.println("offered to auto"));
            }
        }

        /** A new shape may send a method back to C2 once, so the job gets a moment to settle. */
        private static long leastAllocation(MatmulJob job) {
            ThreadMXBean threads = ManagementFactory.getPlatformMXBean(ThreadMXBean.class);
            job.load(
                    new float[SHAPE.m() * SHAPE.k()],
                    new float[SHAPE.k() * SHAPE.n()],
                    new float[SHAPE.m() * SHAPE.n()]);
            long least = Long.MAX_VALUE;
            for (long start = System.nanoTime(); least >= 1024 && System.nanoTime() - start < 20e9; ) {
                long before = threads.getCurrentThreadAllocatedBytes();
                job.run();
                least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
            }
            return least;
        }
    }
}
