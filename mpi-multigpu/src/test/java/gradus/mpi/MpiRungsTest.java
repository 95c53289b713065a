package gradus.mpi;

import static gradus.core.matmul.DistributedJob.COLLECTION;
import static gradus.core.matmul.DistributedJob.PHASES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import gradus.core.BadInputException;
import gradus.core.Memory;
import gradus.core.Settings;
import gradus.core.matmul.DistributedJob;
import gradus.core.matmul.Matmul;
import gradus.core.matmul.Matrix;
import gradus.core.matmul.Minima;
import gradus.core.matmul.Product;
import gradus.core.matmul.SeededMatrix;
import gradus.core.matmul.Shape;
import gradus.harness.matmul.Conformance;
import gradus.harness.matmul.Probe;
import gradus.mpi.internal.PingPong;
import gradus.ranks.launch.Transport;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The CPU rungs on ranks that are threads. MatmulTransportsTest takes them over the other transports. */
@Tag("gpu")
class MpiRungsTest {
    private static final Settings THREADS = Settings.defaults().withTransport("threads");

    @ParameterizedTest
    @CsvSource({"mpi-rows, 1", "mpi-rows, 5", "mpi, 1", "mpi, 6", "mpi, 7"})
    void conforms(String name, int ranks) {
        Conformance.assertPasses(Matmul.variant(name), THREADS.withRanks(ranks), 3e7);
    }

    /** The deep product reuses each buffer, and the thin one leaves ranks without a block. */
    @ParameterizedTest
    @CsvSource({"mpi, 4, 37x41x9000", "mpi, 7, 2x2x600", "mpi-rows, 4, 3x20000x2"})
    void seededBlocksGiveTheBitsOfWholeArraysAndAnswerLikeThem(String name, int ranks, String size) {
        Shape shape = Shape.parse(size);
        SeededMatrix a = Probe.INTEGERS.a(shape, 1), b = Probe.INTEGERS.b(shape, 1);
        Matrix whole = Matrix.allocate("C", shape.m(), shape.n());
        Minima expected =
                Matmul.multiply(shape, a.toMatrix().values(), b.toMatrix().values(), whole.values());
        Product local = Product.of(whole);
        long[] x = LongStream.range(0, shape.n()).map(j -> 2 * j + 1).toArray();
        int[] rows = {shape.m() - 1, 0, 1}, cols = {1, shape.n() - 1, 0};

        try (DistributedJob job = prepare(name, shape, ranks)) {
            job.generate(a, b);
            job.poison();
            assertThat(job.digest().nanCells()).isEqualTo(whole.values().length);

            assertThat(job.multiply()).isEqualTo(expected);
            assertThat(job.digest().nanCells()).isZero();
            assertThat(job.product().rescan()).isEqualTo(expected);
            assertThat(job.product().times(x)).isEqualTo(local.times(x));
            assertThat(job.product().gather(rows, cols)).isEqualTo(local.gather(rows, cols));
            assertThat(job.phases()).containsOnlyKeys(PHASES).containsEntry(COLLECTION, 0.0);

            float[] collected = new float[whole.values().length];
            job.collect(collected);
            assertThat(collected).isEqualTo(whole.values());
            assertThat(job.phases().values()).allMatch(seconds -> seconds > 0);
        }
    }

    @Test
    void memoryPerRankFallsWithTheRanksExceptForTheRowsRungsB() {
        Shape shape = new Shape(120, 120, 49_152);
        long b = 4L * shape.k() * shape.n();

        assertThat(bytesPerRank("mpi", shape, 1)).isEqualTo(shape.bytes());
        assertThat(bytesPerRank("mpi", shape, 4)).isCloseTo(shape.bytes() / 4, withinPercentage(10));
        assertThat(bytesPerRank("mpi", shape, 16)).isCloseTo(shape.bytes() / 16, withinPercentage(20));
        assertThat(bytesPerRank("mpi-rows", shape, 4)).isEqualTo(b + (shape.bytes() - b) / 4);
    }

    @Test
    void whatEachRankCouldHoldButNotAllTogetherIsRefused() {
        Shape shape = new Shape(300, 46_000, 46_000);
        assumeTrue(Memory.physical() < 2e12, "this machine could hold 300 copies of B");

        assertThatThrownBy(() -> prepare("mpi-rows", shape, (int) (Memory.physical() / 8e9) + 2))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("the host of rank 0 has");
    }

    /** One running sum of these would be 1% off. */
    @ParameterizedTest
    @CsvSource({"mpi, 4", "mpi-rows, 2"})
    void aLongSumStaysAccurateAcrossPanels(String name, int ranks) {
        Shape shape = new Shape(2, 2, 1_000_000);
        float[] a = new float[2 * shape.k()], b = new float[a.length], c = new float[4];
        Arrays.fill(a, 0.1f);
        Arrays.fill(b, 1);
        try (DistributedJob job = prepare(name, shape, ranks)) {
            job.multiply(a, b, c);
        }
        assertThat(c).containsOnly(new float[] {100_000}, within(20f));
    }

    @Test
    void aJobRefusesStepsOutOfOrderAndAfterClosing() {
        DistributedJob job = prepare("mpi", Shape.square(4), 2);
        assertThatThrownBy(job::multiply).isInstanceOf(IllegalStateException.class);
        assertThatThrownBy(() -> job.collect(new float[16])).isInstanceOf(IllegalStateException.class);
        job.close();
        assertThatThrownBy(job::digest).isInstanceOf(IllegalStateException.class);
    }

    @Test
    void aPingPongTimesEachSize() {
        var samples = PingPong.measure(Transport.THREADS, 3, Duration.ofMinutes(1), List.of(0L, 4096L));
        assertThat(samples).extracting(sample -> sample.bytes()).containsExactly(0L, 4096L);
        assertThat(samples).allMatch(sample -> sample.seconds() > 0 && Double.isFinite(sample.seconds()));
    }

    @Test
    void autoIsNeverOfferedADistributedRung() {
        for (String name : List.of("multi-gpu", "mpi-rows", "mpi", "mpi-gpu")) {
            assertThat(Matmul.variant(name).estimateSeconds(Shape.square(8192), THREADS))
                    .isEmpty();
        }
    }

    @ParameterizedTest
    @CsvSource({"multi-gpu, 1", "multi-gpu, 4", "mpi-gpu, 1", "mpi-gpu, 4", "mpi-gpu, 3"})
    void gpuRungsConform(String name, int workers) {
        Settings settings = THREADS.withRanks(workers).withDevices(Collections.nCopies(workers, 0));
        Optional<String> obstacle = Matmul.variant(name).obstacle(settings);
        assumeTrue(obstacle.isEmpty(), obstacle.orElse(""));

        Conformance.assertPasses(Matmul.variant(name), settings);
    }

    private static long bytesPerRank(String name, Shape shape, int ranks) {
        try (DistributedJob job = prepare(name, shape, ranks)) {
            return job.deployment().bytesPerRank();
        }
    }

    private static DistributedJob prepare(String name, Shape shape, int ranks) {
        return (DistributedJob) Matmul.prepare(name, shape, THREADS.withRanks(ranks));
    }
}
