package gradus.grading.ring;

import gradus.core.BadInputException;
import gradus.core.Words;
import gradus.core.ep.Placement;
import gradus.core.ep.Routing;
import gradus.core.ep.inputs.Router;
import gradus.course.Exchange.Layer;
import gradus.grading.assignment.Shrinker.Axis;
import gradus.platform.FileErrors;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * All that it takes to make one layer again.
 *
 * @param tokens on each rank; if ragged, at most
 * @param experts rounded up to a multiple of the ranks
 * @param slots in each ring
 */
record RingCase(int ranks, int tokens, int hidden, int topK, int experts, int slots, Gate gate, Run run, long seed) {
    private static final List<String> KEYS =
            List.of("ranks", "tokens", "hidden", "top-k", "experts", "slots", "routing");
    private static final long MOST_FLOATS = 1 << 25;

    static final List<Axis<RingCase>> AXES = List.of(
            new Axis<>(RingCase::tokens, (in, fewer) -> in.resized(in.ranks, fewer, in.hidden, in.topK)),
            new Axis<>(RingCase::ranks, (in, fewer) -> in.resized(fewer, in.tokens, in.hidden, in.topK)),
            new Axis<>(RingCase::hidden, (in, fewer) -> in.resized(in.ranks, in.tokens, fewer, in.topK)),
            new Axis<>(RingCase::topK, (in, fewer) -> in.resized(in.ranks, in.tokens, in.hidden, fewer)));

    /** The routers of {@code gradus ep}, and one whose ranks have unequal tokens, with gaps among their experts. */
    enum Gate {
        UNIFORM,
        ZIPF,
        GROUPED,
        HOT,
        RAGGED
    }

    /** How far a case goes, and on which rings. */
    enum Run {
        DISPATCH,
        BOTH,
        /** On rings that are not strict. */
        TIMED
    }

    RingCase {
        experts = Math.ceilDiv(Math.max(experts, topK), ranks) * ranks;
        long floats = (long) ranks * ranks * Math.max(tokens, slots) * (hidden + 2L * topK);
        if (floats > MOST_FLOATS) {
            throw new BadInputException("On " + ranks + " ranks this layer needs room for " + floats
                    + " floats, but the limit is " + MOST_FLOATS + ". Use fewer tokens or shorter rows.");
        }
    }

    /** A shape is a list such as "tokens=64,hidden=16,top-k=2,experts=8,slots=4", perhaps with ranks and routing. */
    static RingCase of(String shape, int usualRanks, Run run, long seed) {
        Map<String, String> values = new HashMap<>(Map.of("ranks", String.valueOf(usualRanks), "routing", "uniform"));
        for (String pair : shape.split(",", -1)) {
            String[] parts = pair.split("=", 2);
            if (parts.length != 2 || !KEYS.contains(parts[0].strip())) {
                throw new BadInputException(FileErrors.quote(pair) + " is not part of a layer. Write KEY=VALUE,... with"
                        + " the keys " + String.join(", ", KEYS) + ".");
            }
            values.put(parts[0].strip(), parts[1].strip());
        }
        return new RingCase(
                count(values, "ranks", 1, 64),
                count(values, "tokens", 0, 1 << 20),
                count(values, "hidden", 1, 1 << 20),
                count(values, "top-k", 1, 64),
                count(values, "experts", 1, 4096),
                count(values, "slots", 1, 1 << 20),
                Words.parse(Gate.class, "routing", String.valueOf(values.get("routing"))),
                run,
                seed);
    }

    static RingCase parse(String token) {
        if (!token.matches("(\\d+:){6}[a-z]+:[a-z]+:\\p{XDigit}{1,16}")) {
            throw new BadInputException(FileErrors.quote(token) + " is not a case. Write"
                    + " RANKS:TOKENS:HIDDEN:TOP-K:EXPERTS:SLOTS:ROUTING:RUN:SEED, such as 2:9:3:2:4:2:uniform:both:7.");
        }
        String[] parts = token.split(":", -1);
        String shape = IntStream.range(0, KEYS.size())
                .mapToObj(index -> KEYS.get(index) + "=" + parts[index])
                .collect(Collectors.joining(","));
        return of(shape, 1, Words.parse(Run.class, "run", parts[7]), Long.parseUnsignedLong(parts[8], 16));
    }

    String token() {
        return ranks + ":" + tokens + ":" + hidden + ":" + topK + ":" + experts + ":" + slots + ":" + Words.of(gate)
                + ":" + Words.of(run) + ":" + Long.toHexString(seed);
    }

    String name() {
        return Words.count(ranks, "rank") + " with " + (gate == Gate.RAGGED ? "up to " : "")
                + Words.count(tokens, "token")
                + " of " + Words.count(hidden, "float") + ", " + Words.of(gate) + " top-" + topK + " of " + experts
                + ", rings of " + Words.count(slots, "slot");
    }

    Layer layer() {
        return new Layer(ranks, experts, hidden, topK);
    }

    /** By rank. */
    List<Routing> routings() {
        SplittableRandom random = new SplittableRandom(seed);
        List<Routing> routings = new ArrayList<>();
        int silent = ranks > 1 && gate == Gate.RAGGED ? random.nextInt(ranks) : -1;
        for (int rank = 0; rank < ranks; rank++) {
            int count = rank == silent ? 0 : gate == Gate.RAGGED ? random.nextInt(tokens / 2, tokens + 1) : tokens;
            Router router = gate == Gate.RAGGED ? Router.UNIFORM : Router.valueOf(gate.name());
            Routing routing = router.route(new Placement(ranks, experts), count, topK, random.nextLong());
            int[] ids = Arrays.stream(routing.experts())
                    .map(id -> gate == Gate.RAGGED && random.nextInt(5) < 2 ? Routing.NONE : id)
                    .toArray();
            routings.add(Routing.of(topK, ids, routing.weights()));
        }
        return routings;
    }

    private RingCase resized(int newRanks, int newTokens, int newHidden, int newTopK) {
        return new RingCase(
                newRanks, newTokens, newHidden, newTopK, experts / ranks * newRanks, slots, gate, run, seed);
    }

    private static int count(Map<String, String> values, String key, int least, int most) {
        String text = values.getOrDefault(key, "");
        if (!text.matches("\\d{1,9}") || Integer.parseInt(text) < least || Integer.parseInt(text) > most) {
            throw new BadInputException("A layer needs " + key + "=N, where N is from " + least + " to " + most + ".");
        }
        return Integer.parseInt(text);
    }
}
