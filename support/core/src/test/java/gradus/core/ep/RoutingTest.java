package gradus.core.ep;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gradus.core.BadInputException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RoutingTest {

    @Test
    void aLayoutCountsATokenOncePerRankAndNode() {
        Routing routing = Routing.of(2, new int[] {1, 0, 2, 1, 7, -1, -1, -1, 6, 3}, new float[10]);
        Layout layout = Layout.of(routing, new Placement(4, 8), 0);
        assertThat(IntStream.range(0, 4).map(layout::tokensForRank)).containsExactly(2, 2, 0, 2);
        assertThat(IntStream.range(0, 8).map(layout::tokensForExpert)).containsExactly(1, 2, 1, 1, 0, 0, 1, 1);
        Plan plan = Plan.toRanks(routing, new Placement(4, 8));
        assertThat(IntStream.range(0, plan.trips()).map(plan::destination)).containsExactly(0, 0, 1, 3, 1, 3);
        assertThat(IntStream.range(0, 5).filter(token -> layout.isTokenInRank(token, 1)))
                .containsExactly(1, 4);
        assertThat(layout.tokensPerNode(2)).containsExactly(3, 2);
    }

    @ParameterizedTest
    @CsvSource({"1, 1, 1, 1", "4, 0, 0, 4", "-2, 0, 0, -2"})
    void badIdsAreRefusedWithTheirPlace(int first, int second, int slot, int named) {
        Routing routing = Routing.of(2, new int[] {1, 0, first, second}, new float[4]);
        assertThatThrownBy(() -> routing.validate(3, 4))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("rank 3, token 1, slot " + slot + " names expert " + named);
    }

    @ParameterizedTest
    @CsvSource({"4, 3", "2, 4", "4, 0", "0, 2"})
    void expertsMustDivideAmongRanks(int experts, int ranks) {
        assertThatThrownBy(() -> new Placement(ranks, experts))
                .isInstanceOf(BadInputException.class)
                .hasMessageContainingAll(experts + " experts", ranks + " ranks");
    }

    @Test
    void raggedAndOversizedShapesAreRefused() {
        assertThatThrownBy(() -> Routing.of(2, new int[3], new float[3])).isInstanceOf(BadInputException.class);
        assertThatThrownBy(() -> Rows.of(2, 1, 2, 3)).isInstanceOf(BadInputException.class);
        assertThatThrownBy(() -> Rows.zeros(Integer.MAX_VALUE, Integer.MAX_VALUE))
                .isInstanceOf(BadInputException.class);
        assertThatThrownBy(() -> new Rows(Arena.ofAuto().allocate(15), 2, 4, RowFormat.BF16, 8))
                .isInstanceOf(BadInputException.class);
        assertThatThrownBy(() -> new Rows(MemorySegment.ofArray(new byte[16]), 2, 4, RowFormat.BF16, 8))
                .isInstanceOf(BadInputException.class);
    }
}
