package gradus.formats.routing;

import gradus.core.BadInputException;
import gradus.core.ep.LayerLimits;
import gradus.core.ep.LayerMemory;
import gradus.core.ep.Routing;
import gradus.core.ep.Rows;
import gradus.core.ep.inputs.BatchSource;
import gradus.core.ep.inputs.SeededBatch;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A real model's routing, with seeded tokens. Rank 0 gets the first routes of the log, rank 1 the next, and so on. */
public record ReplayedBatch(
        String origin, int experts, int hidden, List<Routing> routings, long seed, List<String> notes)
        implements BatchSource {

    /** Real text does not make this many tokens in a row choose alike, unless the router has very few choices. */
    private static final int LONG_RUN = 64;

    /**
     * Deals out a log's routes.
     *
     * @param skip the routes to leave out at the start
     * @param tokens on each rank; null for all the routes, in counts that differ by one at most
     */
    public static ReplayedBatch of(
            RoutingLog log, int ranks, int skip, @Nullable Integer tokens, int hidden, long seed) {
        Routing all = log.routing();
        int experts = log.experts().orElse(Math.ceilDiv(log.expertsSeen(), ranks) * ranks);
        LayerLimits.require(ranks, experts, hidden, all.topK(), tokens == null ? 0 : tokens);
        int left = all.tokens() - LayerLimits.within("--skip, for this log,", skip, 0, all.tokens() - 1);
        if (tokens != null && (long) ranks * tokens > left) {
            throw new BadInputException(log.file() + " has " + left + " routes to replay, which is at most "
                    + left / ranks + " tokens for each of " + ranks + " ranks, not " + tokens + ".");
        }
        int count = tokens == null ? left : ranks * tokens;
        LayerMemory.requireRoomForBatch(count, hidden, all.topK());
        List<Routing> routings = IntStream.range(0, ranks)
                .mapToObj(rank -> all.slice(
                        skip + rank * (count / ranks) + Math.min(rank, count % ranks),
                        count / ranks + (rank < count % ranks ? 1 : 0)))
                .toList();

        List<String> notes =
                new ArrayList<>(warmUp(all, skip, skip + count).stream().toList());
        String origin = log.file() + (skip > 0 ? " after " + skip + " routes" : "");
        if (log.layers().size() > 1) {
            origin += ", layer " + log.layer();
            notes.add("The log has " + RoutingLog.describe(log.layers()) + ". This is layer " + log.layer()
                    + "; --layer chooses another.");
        }
        if (log.experts().isEmpty()) {
            notes.add("The log does not say how many experts there are. Its highest id is " + (log.expertsSeen() - 1)
                    + ", so " + experts + " were assumed; --experts sets the count.");
        }
        return new ReplayedBatch(origin, experts, hidden, routings, seed, List.copyOf(notes));
    }

    @Override
    public void fill(int rank, Rows tokens) {
        SeededBatch.fill(seed, rank, tokens);
    }

    /** Points out the longest run of identical routes that is replayed, if it is long. */
    private static Optional<String> warmUp(Routing routing, int first, int end) {
        int[] ids = routing.experts();
        int k = routing.topK(), start = first, length = 0;
        for (int token = first, next = first; token < end; token = next) {
            while (next < routing.tokens()
                    && Arrays.equals(ids, token * k, token * k + k, ids, next * k, next * k + k)) {
                next++;
            }
            if (next - token > length) {
                start = token;
                length = next - token;
            }
        }
        if (length < LONG_RUN) {
            return Optional.empty();
        }
        String run = String.format(
                Locale.ROOT,
                "%,d identical routes in a row, from route %,d to %,d,",
                length,
                start + 1,
                start + length);
        String cure = start + length == routing.tokens() ? "" : " --skip " + (start + length) + " starts after them.";
        return Optional.of("The log has " + run
                + " which is probably a server's warm-up and not real text. They make a few experts look hot." + cure);
    }
}
