package gradus.harness.matmul.bench;

import static org.assertj.core.api.Assertions.assertThat;

import gradus.core.matmul.Shape;
import java.util.List;
import org.junit.jupiter.api.Test;

class RankSweepTest {
    @Test
    void weakScalingGivesEachThreadTheRowsOfTheSize() {
        Point point = new Point("openblas", new Shape(10, 20, 30), 4, Point.OPEN);
        assertThat(new RankSweep(List.of(), List.of(1, 4), true).series(point))
                .containsExactly(List.of(new Point("openblas", new Shape(40, 20, 30), 4, Point.OPEN)));
        assertThat(new RankSweep(List.of(), List.of(1, 4), false).series(point)).containsExactly(List.of(point));
        assertThat(new RankSweep(List.of(1, 2), List.of(4), true).series(point)).containsExactly(List.of(point));
    }
}
