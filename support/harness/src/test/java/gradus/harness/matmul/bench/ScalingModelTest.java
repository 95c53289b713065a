package gradus.harness.matmul.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import gradus.core.Deployment;
import gradus.core.Rung;
import gradus.core.Settings;
import gradus.core.Tier;
import gradus.core.matmul.DistributedJob;
import gradus.core.matmul.DistributedVariant;
import gradus.core.matmul.Shape;
import gradus.harness.matmul.bench.ScalingModel.Prediction;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class ScalingModelTest {
    private static final Shape SHAPE = Shape.square(1000);
    private static final MessageCost NETWORK = new MessageCost(0.01, 1e9, List.of());

    /** Shares the arithmetic evenly, and waits for one message of 90 MB for each further rank: 0.1 s. */
    private static final class Even implements DistributedVariant {
        @Override
        public Rung rung() {
            return new Rung("even", Tier.MPI, 0, "");
        }

        @Override
        public Work work(Shape shape, int ranks) {
            return new Work(shape.flops() / ranks, ranks - 1, (ranks - 1) * 9e7);
        }

        @Override
        public DistributedJob prepare(Shape shape, Settings settings) {
            throw new UnsupportedOperationException();
        }

        @Override
        public List<Ping> pingPong(Settings settings) {
            return List.of();
        }

        @Override
        public boolean isTiedToThisJvm() {
            return false;
        }
    }

    @Test
    void theFitRecoversALatencyAndABandwidth() {
        MessageCost network = MessageCost.fit(LongStream.of(4 << 20, 0, 1024)
                .mapToObj(bytes -> new DistributedVariant.Ping(bytes, 2e-6 + bytes / 5e9))
                .toList());

        assertThat(network.latencySeconds()).isEqualTo(2e-6);
        assertThat(network.bytesPerSecond()).isCloseTo(5e9, withinPercentage(0.001));
    }

    @Test
    void measuredRunsTakeTurnsOnTheirCoresAndPredictedOnesDoNot() {
        List<ScalingModel.Run> runs = List.of(run(SHAPE, 1, 1, 2), run(SHAPE, 2, 2, 1), run(SHAPE, 4, 2, 2.6));

        List<Prediction> rows =
                ScalingModel.of(new Even(), runs, false, NETWORK).predictions();

        assertThat(rows).map(Prediction::ranks).containsExactly(1, 2, 4, 8, 16, 64);
        assertThat(rows).map(row -> Math.round(row.modelSeconds() * 1000)).startsWith(2000L, 1100L, 1300L, 950L);
        assertThat(rows.get(1).error()).isCloseTo(0.1, within(1e-9));
        assertThat(rows.get(2).error()).isCloseTo(-0.5, within(1e-9));
        assertThat(rows.get(2).efficiency()).isCloseTo(1 / 2.6, within(1e-9));
        assertThat(rows.subList(3, 6)).allMatch(row -> row.measuredSeconds() == null && row.error() == null);
    }

    @Test
    void weakScalingGrowsTheRowsWithTheRanks() {
        List<ScalingModel.Run> runs = List.of(run(SHAPE, 1, 1, 2), run(new Shape(2000, 1000, 1000), 2, 2, 2.1));

        Prediction next =
                ScalingModel.of(new Even(), runs, true, NETWORK).predictions().get(2);

        assertThat(next.m()).isEqualTo(4000);
        assertThat(next.modelSeconds()).isCloseTo(2.3, within(1e-9));
    }

    private static ScalingModel.Run run(Shape shape, int ranks, int cores, double seconds) {
        return new ScalingModel.Run(shape, new Deployment(ranks, 1, "threads", 1, cores, 0, 0), seconds, 0);
    }
}
