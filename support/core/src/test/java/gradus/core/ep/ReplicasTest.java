package gradus.core.ep;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gradus.core.BadInputException;
import gradus.core.ep.EpOptions.Mode;
import gradus.core.ep.inputs.Router;
import gradus.core.ep.inputs.SeededBatch;
import java.lang.foreign.Arena;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReplicasTest {

    @ParameterizedTest
    @CsvSource({"ZIPF, 16, 64, 16", "HOT, 16, 64, 16", "ZIPF, 8, 64, 8", "ZIPF, 2, 4, 2", "UNIFORM, 4, 32, 0"})
    void theBusiestRankEndsNearTheMean(Router router, int ranks, int experts, int spare) {
        Batch batch = new SeededBatch(ranks, experts, 300, 1, Math.min(8, experts / 2), router, 1).load(Arena.ofAuto());
        double before = imbalance(batch), after = imbalance(batch.withSpareExperts(spare));
        assertThat(after).isLessThan(before).isLessThan(1.05);
    }

    /** Few tokens, idle experts, slots that name no expert, and up to a replica of every expert on every rank. */
    @Test
    void everyTokenStillMeetsItsOwnExperts() {
        SplittableRandom random = new SplittableRandom(1);
        for (int trial = 0; trial < 200; trial++) {
            int ranks = random.nextInt(1, 7),
                    experts = ranks * random.nextInt(1, 5),
                    topK = random.nextInt(1, experts + 1);
            int spare = ranks * random.nextInt(experts - experts / ranks + 1), tokens = random.nextInt(6);
            Routing seeded = Router.ZIPF.route(new Placement(ranks, experts), tokens, topK, trial);
            int[] ids = IntStream.of(seeded.experts())
                    .map(id -> random.nextInt(5) == 0 ? Routing.NONE : id)
                    .toArray();
            Replicas replicas = Replicas.balance(
                    random.longs(experts, 0, 4).map(n -> n * n * n).toArray(), ranks, spare);

            assertThat(replicas.physicalExperts()).isEqualTo(experts + spare);
            assertThat(IntStream.range(0, experts + spare)
                            .map(replicas::logicalExpert)
                            .distinct())
                    .hasSize(experts);
            Routing routed = replicas.route(Routing.of(topK, ids, seeded.weights()), random.nextInt(ranks));
            assertThat(IntStream.of(routed.experts())
                            .map(id -> id < 0 ? id : replicas.logicalExpert(id))
                            .toArray())
                    .isEqualTo(ids);
            assertThat(routed.weights()).isEqualTo(seeded.weights());
        }
    }

    @Test
    void ranksWithOneTokenEachStillShareTheReplicas() {
        Batch batch = new SeededBatch(4, 4, 1, 1, 1, Router.HOT, 1).load(Arena.ofAuto());
        assertThat(imbalance(batch)).isEqualTo(4);
        assertThat(imbalance(batch.withSpareExperts(4))).isEqualTo(1);
    }

    /** DeepSeek-V3 decodes with 256 experts and 32 spare ones on 144 ranks. */
    @Test
    void onlyThePhysicalExpertsNeedDivideAmongTheRanks() {
        assertThat(Replicas.balance(new long[256], 144, 32).physicalExperts()).isEqualTo(2 * 144);
    }

    @Test
    void whatDoesNotFitIsRefused() {
        Batch batch = new SeededBatch(4, 8, 5, 1, 2, Router.HOT, 1).load(Arena.ofAuto()),
                balanced = batch.withSpareExperts(4);
        assertThatThrownBy(() -> batch.withSpareExperts(3))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("Use 4 spare");
        assertThatThrownBy(() -> batch.withSpareExperts(28)).hasMessageContaining("from 0 to 24");
        assertThatThrownBy(() -> batch.withSpareExperts(-4)).hasMessageContaining("from 0 to 24");
        assertThatThrownBy(() -> balanced.withSpareExperts(4)).hasMessageContaining("already");

        // Experts that only changed places leave every size the same, so the shape itself must know.
        EpShape moved = batch.withSpareExperts(0).shape(Mode.NORMAL);
        EpShape roomy = new EpShape(4, 8, 1, 2, 5, 100, moved.replicas());
        assertThatThrownBy(() -> batch.requireFits(roomy, Mode.NORMAL, batch.tokens()))
                .hasMessageContaining("replicas=none");
    }

    private static double imbalance(Batch batch) {
        return RoutingLoad.imbalance(
                new RoutingLoad(batch.experts(), batch.routings(), 1).rowsPerRank(Mode.LOW_LATENCY));
    }
}
