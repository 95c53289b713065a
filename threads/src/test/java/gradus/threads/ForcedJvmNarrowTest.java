package gradus.threads;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import gradus.core.Settings;
import gradus.core.matmul.MatmulJob;
import gradus.core.matmul.Shape;
import gradus.harness.matmul.Conformance;
import gradus.platform.ChildJvm;
import gradus.simd.gemm.Lanes;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What C2 makes of a kernel depends on what the JVM has run before, so each case gets a JVM of its own. */
@Tag("slow")
class ForcedJvmNarrowTest {

    @ParameterizedTest
    @ValueSource(strings = {"-XX:MaxVectorSize=64", "-XX:MaxVectorSize=16", "-XX:-UseFMA"})
    void everyNarrowKernelConformsAndKeepsItsVectorsInRegisters(String flag, @TempDir Path folder) throws Exception {
        List<String> command = new ArrayList<>(ChildJvm.command(Child.class, List.of()));
        command.add(command.indexOf("-cp"), flag);
        Path log = folder.resolve("log");
        Process child = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            assertThat(child.waitFor(3, MINUTES)).as("the child ends").isTrue();
        } finally {
            child.destroyForcibly();
        }
        assertThat(child.exitValue()).as(Files.readString(log)).isZero();
    }

    static final class Child {
        /** Each product has thousands of vector operations: were they boxed, it would allocate 100 times this. */
        private static final long MOST_BYTES = 4096;

        private Child() {}

        public static void main(String[] arguments) {
            Threads threads = new Threads();
            Settings one = Settings.defaults().withThreads(1);
            for (int n : new int[] {1, Lanes.LANES, 2 * Lanes.LANES, 4 * Lanes.LANES, 1024}) {
                int m = n < 1024 ? 48 : 4; // The last is a sum of scaled rows.
                Shape shape = new Shape(m, n, 2048);
                threads.warmUp(shape, one);
                try (MatmulJob job = threads.prepare(shape, one)) {
                    job.load(new float[m * 2048], new float[2048 * n], new float[m * n]);
                    assertThat(leastAllocation(job))
                            .as("bytes allocated at " + shape)
                            .isLessThan(MOST_BYTES);
                }
            }
            Conformance.assertPasses(threads, one, 1e6);
        }

        private static long leastAllocation(MatmulJob job) {
            ThreadMXBean threads = ManagementFactory.getPlatformMXBean(ThreadMXBean.class);
            long least = Long.MAX_VALUE;
            for (long start = System.nanoTime(); least >= MOST_BYTES && System.nanoTime() - start < 20e9; ) {
                long before = threads.getCurrentThreadAllocatedBytes();
                job.run();
                least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
            }
            return least;
        }
    }
}
