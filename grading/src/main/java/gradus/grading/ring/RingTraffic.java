package gradus.grading.ring;

import gradus.core.ep.Routing;
import gradus.course.Exchange.Layer;
import gradus.course.Exchange.Tokens;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** The parent's own copy of a layer: every rank's tokens, which of them each rank must receive, and the results. */
final class RingTraffic {

    /** A token, by where it starts. */
    record Origin(int rank, int token) {
        static final Origin NOBODY = new Origin(-1, -1);

        @Override
        public String toString() {
            return equals(NOBODY) ? "no token" : "rank " + rank + "'s token " + token;
        }
    }

    final Layer layer;
    final List<Routing> routings;
    final List<Tokens> tokens = new ArrayList<>();

    /** Every token, by rank and then by token. */
    final List<Origin> origins = new ArrayList<>();

    final List<List<Origin>> arrivals = new ArrayList<>();

    /** Unrelated to the tokens, so that no rank can work out a sum without the rows that come back. */
    final List<float[]> results = new ArrayList<>();

    RingTraffic(RingCase input) {
        layer = input.layer();
        routings = input.routings();
        SplittableRandom random = new SplittableRandom(input.seed()).split();
        for (Routing routing : routings) {
            IntStream.range(0, routing.tokens()).forEach(token -> origins.add(new Origin(tokens.size(), token)));
            tokens.add(new Tokens(rows(routing.tokens(), random), routing.experts(), routing.weights()));
        }
        for (int rank = 0; rank < layer.ranks(); rank++) {
            int destination = rank;
            arrivals.add(origins.stream()
                    .filter(origin -> slotsFor(origin, destination).findAny().isPresent())
                    .toList());
            results.add(rows(arrivals.getLast().size(), random));
        }
    }

    /** The token's slots whose experts live on the destination. */
    IntStream slotsFor(Origin origin, int destination) {
        return IntStream.range(0, layer.topK()).filter(slot -> layer.rankOf(expert(origin, slot)) == destination);
    }

    int expert(Origin origin, int slot) {
        return routings.get(origin.rank).expert(origin.token, slot);
    }

    float weight(Origin origin, int slot) {
        return routings.get(origin.rank).weight(origin.token, slot);
    }

    private float[] rows(int count, SplittableRandom random) {
        float[] values = new float[count * layer.hidden()];
        for (int index = 0; index < values.length; index++) {
            values[index] = random.nextInt() * 0x1p-31f;
        }
        return values;
    }
}
