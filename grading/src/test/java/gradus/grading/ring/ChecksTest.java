package gradus.grading.ring;

import static org.assertj.core.api.Assertions.assertThat;

import gradus.course.Exchange.Tokens;
import gradus.course.Node;
import gradus.grading.ring.RingFlaw.Mistake;
import gradus.grading.ring.RingTraffic.Origin;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.ToDoubleBiFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Makes the output of each mistake directly, and expects its name. */
class ChecksTest {
    private static final int RANK = 1, RANKS = 3, HIDDEN = 4, TOP_K = 3;

    private final RingTraffic traffic = new RingTraffic(RingCase.parse("3:12:4:3:9:2:uniform:both:5"));
    private final List<Origin> right = traffic.arrivals.get(RANK);

    @Test
    void rightOutputsPass() {
        assertThat(new DispatchCheck(traffic, RANK, right.size(), rows(right)).flaw())
                .isEmpty();
        assertThat(new CombineCheck(traffic, RANK, sums((_, _) -> 1)).flaw()).isEmpty();
    }

    @Test
    void wrongRowsAreNamed() {
        assertThat(received(List.of())).contains(Mistake.NOTHING);
        assertThat(received(right.reversed())).contains(Mistake.ORDER);
        assertThat(received(right.subList(0, right.size() - 1))).contains(Mistake.LOST);
        assertThat(received(traffic.origins)).contains(Mistake.STRAY);
        assertThat(received(
                        right.stream().filter(origin -> origin.rank() != RANK).toList()))
                .contains(Mistake.OWN_RANK);
        assertThat(received(right.stream()
                        .flatMap(origin -> traffic.slotsFor(origin, RANK).mapToObj(_ -> origin))
                        .toList()))
                .contains(Mistake.PER_EXPERT);
        List<Origin> repeated = new ArrayList<>(right);
        repeated.set(1, right.getFirst());
        assertThat(received(repeated)).contains(Mistake.REPEATED);
        for (int count : new int[] {-1, 0, right.size() + 1, Integer.MAX_VALUE}) {
            assertThat(received(count, rows(right))).contains(Mistake.COUNT);
        }
    }

    @Test
    void wrongCellsAreNamed() {
        Tokens got = rows(right);
        got.values()[5] = Math.nextUp(got.values()[5]);
        assertThat(received(right.size(), got)).contains(Mistake.GARBLED);
        got.values()[5] = Node.STALE;
        assertThat(received(right.size(), got)).contains(Mistake.STALE_READ);

        Tokens global = rows(right), unmasked = rows(right);
        for (int at = 0; at < right.size() * TOP_K; at++) {
            global.experts()[at] = traffic.expert(right.get(at / TOP_K), at % TOP_K);
            unmasked.weights()[at] = traffic.weight(right.get(at / TOP_K), at % TOP_K);
        }
        assertThat(received(right.size(), global)).contains(Mistake.GLOBAL_IDS);
        assertThat(received(right.size(), unmasked)).contains(Mistake.FOREIGN_SLOTS);
    }

    @Test
    void wrongSumsAreNamed() {
        assertThat(combined(sums((origin, peer) -> traffic.slotsFor(origin, peer)
                        .mapToDouble(slot -> traffic.weight(origin, slot))
                        .sum())))
                .contains(Mistake.WEIGHTS_TWICE);
        assertThat(combined(sums((origin, peer) ->
                        (double) traffic.slotsFor(origin, peer).count())))
                .contains(Mistake.ADDED_PER_EXPERT);
        assertThat(combined(sums((origin, peer) -> traffic.layer.rankOf(traffic.expert(origin, 0)) == peer ? 1 : 0)))
                .contains(Mistake.OVERWRITTEN);
        assertThat(combined(sums((_, peer) -> peer == RANK ? 0 : 1))).contains(Mistake.OWN_RANK);
        assertThat(combined(sums((_, _) -> 0))).contains(Mistake.NOTHING);
        assertThat(combined(sums((_, _) -> Double.NaN))).contains(Mistake.NOT_CLEARED);
        assertThat(combined(sums((_, _) -> 1.0001))).isEmpty();

        float[] sums = sums((_, _) -> 1), shifted = new float[sums.length];
        IntStream.range(0, sums.length).forEach(at -> shifted[(at + HIDDEN) % sums.length] = sums[at]);
        assertThat(combined(shifted)).contains(Mistake.MISPLACED);
    }

    private Optional<Mistake> received(List<Origin> origins) {
        return received(origins.size(), rows(origins));
    }

    private Optional<Mistake> received(int count, Tokens got) {
        return new DispatchCheck(traffic, RANK, count, got).flaw().orElseThrow().mistake();
    }

    private Optional<Mistake> combined(float[] out) {
        return new CombineCheck(traffic, RANK, out).flaw().orElseThrow().mistake();
    }

    private Tokens rows(List<Origin> origins) {
        int room = TOP_K * traffic.origins.size();
        Tokens got = new Tokens(new float[room * HIDDEN], new int[room * TOP_K], new float[room * TOP_K]);
        Arrays.fill(got.values(), Float.NaN);
        Arrays.fill(got.experts(), -1);
        for (int row = 0; row < origins.size(); row++) {
            Origin origin = origins.get(row);
            System.arraycopy(
                    traffic.tokens.get(origin.rank()).values(),
                    origin.token() * HIDDEN,
                    got.values(),
                    row * HIDDEN,
                    HIDDEN);
            for (int slot : traffic.slotsFor(origin, RANK).toArray()) {
                got.experts()[row * TOP_K + slot] = traffic.expert(origin, slot) % 3;
                got.weights()[row * TOP_K + slot] = traffic.weight(origin, slot);
            }
        }
        return got;
    }

    private float[] sums(ToDoubleBiFunction<Origin, Integer> factor) {
        float[] out = new float[traffic.tokens.get(RANK).values().length];
        for (int peer = 0; peer < RANKS; peer++) {
            float[] results = traffic.results.get(peer);
            for (int at = 0; at < results.length; at++) {
                Origin origin = traffic.arrivals.get(peer).get(at / HIDDEN);
                if (origin.rank() == RANK) {
                    out[origin.token() * HIDDEN + at % HIDDEN] +=
                            (float) factor.applyAsDouble(origin, peer) * results[at];
                }
            }
        }
        return out;
    }
}
