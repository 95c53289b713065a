package gradus.harness.matmul.bench;

import static org.assertj.core.api.Assertions.assertThat;

import gradus.core.matmul.Shape;
import gradus.harness.bench.Point;
import java.util.List;
import org.junit.jupiter.api.Test;

class RankSweepTest {

    @Test
    void weakScalingGivesEachThreadTheRowsOfTheSize() {
        Point point = onFourThreads(10);

        assertThat(new RankSweep(List.of(), List.of(1, 4), true).series(point))
                .containsExactly(List.of(onFourThreads(40)));
        assertThat(new RankSweep(List.of(), List.of(1, 4), false).series(point)).containsExactly(List.of(point));
        assertThat(new RankSweep(List.of(1, 2), List.of(4), true).series(point)).containsExactly(List.of(point));
    }

    private static Point onFourThreads(int rows) {
        return Point.of(new OpenBlasYardstick(), new SeededProduct(new Shape(rows, 20, 30)), 4);
    }
}
