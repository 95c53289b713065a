package gradus.core.ep.inputs;

import static org.assertj.core.api.Assertions.assertThat;

import gradus.core.ep.EpOptions;
import gradus.core.ep.EpOptions.Mode;
import gradus.core.ep.Placement;
import gradus.core.ep.Plan;
import gradus.core.ep.Routing;
import gradus.core.ep.RoutingLoad;
import gradus.core.ep.RowFormat;
import gradus.core.ep.Rows;
import java.lang.foreign.Arena;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SeededBatchTest {

    @ParameterizedTest
    @EnumSource
    void routersNeverRepeatAnExpertEvenWhenATokenNeedsThemAll(Router router) {
        for (int[] sizes : new int[][] {{1, 1, 1}, {3, 6, 6}, {8, 8, 7}, {144, 288, 8}, {160, 160, 8}}) {
            Routing routing = router.route(new Placement(sizes[0], sizes[1]), 50, sizes[2], 5);
            routing.validate(0, sizes[1]);
            assertThat(routing.experts()).doesNotContain(Routing.NONE);
            double sum = IntStream.range(0, sizes[2])
                    .mapToDouble(slot -> routing.weight(49, slot))
                    .sum();
            assertThat(sum).isBetween(0.9999, 1.0001);
        }
    }

    @Test
    void eachRouterHasItsOwnLoad() {
        assertThat(LongStream.of(load(Router.UNIFORM, 1))).allMatch(count -> count > 400 && count < 600);
        long[] zipf = load(Router.ZIPF, 1);
        assertThat((double) zipf[0] / zipf[3]).isBetween(3.5, 4.5);
        assertThat(load(Router.HOT, 4)[0]).isEqualTo(16_000);
        Placement placement = new Placement(16, 64);
        Plan grouped = Plan.toRanks(Router.GROUPED.route(placement, 500, 8, 1), placement);
        assertThat(IntStream.range(0, 500)
                        .map(token -> grouped.firstTrip(token + 1) - grouped.firstTrip(token))
                        .max())
                .hasValue(4);
    }

    @Test
    void aSeedDecidesTheBatchAndRanksDiffer() {
        List<Rows> tokens = tokens(1);
        assertThat(tokens.get(0).toFloats()).isEqualTo(tokens(1).get(0).toFloats());
        assertThat(tokens.get(0).toFloats())
                .isNotEqualTo(tokens(2).get(0).toFloats())
                .isNotEqualTo(tokens.get(1).toFloats());
    }

    @Test
    void bytesCountEachReadAndEachWriteOnce() {
        Routing routing = Routing.of(2, new int[] {0, 1, 1, 2, -1, -1}, new float[6]);
        RoutingLoad traffic = new RoutingLoad(4, List.of(routing, Routing.of(2, new int[0], new float[0])), 128);
        EpOptions fast = EpOptions.defaults().withMode(Mode.LOW_LATENCY).withFormat(RowFormat.FP8);
        assertThat(traffic.dispatchBytes(EpOptions.defaults())).isEqualTo((2 + 3) * 256);
        assertThat(traffic.combineBytes(EpOptions.defaults())).isEqualTo((3 + 3) * 256);
        assertThat(traffic.dispatchBytes(fast)).isEqualTo(2 * 256 + 4 * 132);
        assertThat(traffic.combineBytes(fast)).isEqualTo((4 + 3) * 256);
    }

    private static long[] load(Router router, int topK) {
        return new SeededBatch(4, 32, 4000, 1, topK, router, 1).traffic().tokensPerExpert();
    }

    private static List<Rows> tokens(long seed) {
        return new SeededBatch(2, 2, 3, 20, 1, Router.UNIFORM, seed)
                .load(Arena.ofAuto())
                .tokens();
    }
}
