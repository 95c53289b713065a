package gradus.core.ep;

import gradus.core.BadInputException;
import gradus.core.ep.EpOptions.Mode;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Comparator;
import java.util.List;

/**
 * The input of a layer: every rank's BF16 tokens, and where they go. It views the rows and owns nothing.
 *
 * @param experts on all ranks together
 * @param tokens by rank; the counts may differ, and may be zero
 * @param routings by rank
 * @param replicas which of the model's experts each id stands for
 */
public record Batch(int experts, List<Rows> tokens, List<Routing> routings, Replicas replicas) {

    public Batch {
        tokens = List.copyOf(tokens);
        routings = List.copyOf(routings);
        var _ = new Placement(tokens.size(), experts);
        if (!replicas.isNone() && replicas.physicalExperts() != experts) {
            throw new BadInputException(
                    "These replicas are " + replicas.physicalExperts() + " experts, not " + experts + ".");
        }
        if (routings.size() != tokens.size()) {
            throw new BadInputException(tokens.size() + " ranks need as many routings, not " + routings.size() + ".");
        }
        int topK = routings.getFirst().topK();
        for (int rank = 0; rank < tokens.size(); rank++) {
            Rows x = tokens.get(rank);
            Routing routing = routings.get(rank);
            x.requireBf16("Rank " + rank + "'s tokens", tokens.getFirst().hidden());
            if (routing.tokens() != x.count() || routing.topK() != topK) {
                throw new BadInputException("Rank " + rank + " needs top-" + topK + " routing for " + x.count()
                        + " tokens, but has top-" + routing.topK() + " for " + routing.tokens() + ".");
            }
            routing.validate(rank, experts);
        }
    }

    public Batch(int experts, List<Rows> tokens, List<Routing> routings) {
        this(experts, tokens, routings, Replicas.NONE);
    }

    /**
     * The same layer with so many more experts, which replicate the hot ones. All are placed to even out this batch's
     * load.
     */
    public Batch withSpareExperts(int spare) {
        long[] load = new RoutingLoad(experts, routings, hidden()).tokensPerExpert();
        return withReplicas(Replicas.balance(load, ranks(), spare));
    }

    /** The same layer on replicas that were chosen earlier, so that one job can serve many batches. */
    public Batch withReplicas(Replicas chosen) {
        if (!replicas.isNone()) {
            throw new BadInputException(
                    "This batch is already routed to replicas. Start from the model's own routing.");
        }
        return chosen.isNone() ? this : new Batch(chosen.physicalExperts(), tokens, chosen.route(routings), chosen);
    }

    /** Whose weights the expert with this id has. */
    public int logicalExpert(int expert) {
        return replicas.logicalExpert(expert);
    }

    public int ranks() {
        return tokens.size();
    }

    public int hidden() {
        return tokens.getFirst().hidden();
    }

    public int topK() {
        return routings.getFirst().topK();
    }

    /** The smallest shape that holds this batch in this mode. */
    public EpShape shape(Mode mode) {
        return new RoutingLoad(experts, routings, hidden(), replicas).shape(mode);
    }

    /** Refuses a shape that does not hold this batch, or an output that is not shaped like its tokens. */
    public void requireFits(EpShape shape, Mode mode, List<Rows> out) {
        EpShape needed = shape(mode);
        int most = Math.min(shape.maxTokens(), needed.maxTokens()), rows = Math.min(shape.maxRows(), needed.maxRows());
        if (!needed.equals(new EpShape(
                shape.ranks(), shape.experts(), shape.hidden(), shape.topK(), most, rows, shape.replicas()))) {
            throw new BadInputException("This batch needs " + needed + ", but the job was prepared for " + shape + ".");
        }
        if (!counts(out).equals(counts(tokens))) {
            throw new BadInputException(
                    "The output must have " + counts(tokens) + " rows by rank, not " + counts(out) + ".");
        }
        out.forEach(rank -> rank.requireBf16("The output", hidden()));
    }

    /** Refuses an output in which one rank's sums would overwrite another's. */
    public static void requireApart(List<Rows> out) {
        List<MemorySegment> byAddress = out.stream()
                .filter(rows -> rows.count() > 0)
                .map(Rows::memory)
                .sorted(Comparator.comparingLong(MemorySegment::address))
                .toList();
        for (int i = 1; i < byAddress.size(); i++) {
            if (byAddress.get(i - 1).asOverlappingSlice(byAddress.get(i)).isPresent()) {
                throw new BadInputException("The outputs of two ranks overlap. Give each rank rows of its own.");
            }
        }
    }

    /** Rows of zeros shaped like the tokens, for the output. */
    public List<Rows> allocateOutput(Arena arena) {
        return tokens.parallelStream()
                .map(x -> Rows.allocate(arena, x.count(), x.hidden(), RowFormat.BF16))
                .toList();
    }

    private static List<Integer> counts(List<Rows> byRank) {
        return byRank.stream().map(Rows::count).toList();
    }
}
