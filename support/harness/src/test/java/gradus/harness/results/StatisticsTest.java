package gradus.harness.results;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class StatisticsTest {

    @Test
    void medianIgnoresTheSlowTail() {
        assertThat(Statistics.median(List.of(900.0, 1.0, 2.0))).isEqualTo(2);
        assertThat(Statistics.median(List.of(900.0, 1.0, 2.0, 3.0))).isEqualTo(2.5);
    }

    /** The ranks are those of the binomial tables. */
    @Test
    void intervalUsesTheRightRanks() {
        assertThat(Statistics.medianInterval(ranks(3))).containsExactly(1.0, 3.0);
        assertThat(Statistics.medianInterval(ranks(10))).containsExactly(2.0, 9.0);
        assertThat(Statistics.medianInterval(ranks(20))).containsExactly(6.0, 15.0);
        assertThat(Statistics.medianInterval(ranks(100))).containsExactly(40.0, 61.0);
    }

    private static List<Double> ranks(int count) {
        return IntStream.rangeClosed(1, count).asDoubleStream().boxed().toList().reversed();
    }
}
