package gradus.core.ep.layer;

import gradus.core.ep.Arrivals;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpOptions.Mode;
import gradus.core.ep.EpShape;
import gradus.core.ep.Labels;
import gradus.core.ep.LayerMemory;
import gradus.core.ep.Placement;
import gradus.core.ep.Routing;
import gradus.core.ep.RowFormat;
import gradus.core.ep.Rows;
import java.lang.foreign.Arena;

/**
 * The memory of a rank whose peers can all see it: its tokens, its inbox and its results. Nothing has to be sent, so a
 * rung only says how the rows move. Threads may fill different rows at once.
 */
@SuppressWarnings("NullAway.Init") // The job holds the steps to their order, so each finds what the one before it set.
public abstract class HostRank extends EpRank {
    protected final int rank;
    protected final Placement placement;

    protected final Rows inbox;

    /** One for each row of the inbox, in normal mode. */
    protected final Labels labels;

    /** One for each row of the inbox. BF16 rows are overwritten by their results. */
    protected final Rows results;

    private final boolean lowLatency;
    private final Experts experts;
    private Arrivals arrivals;

    protected HostRank(int rank, EpShape shape, EpOptions options, Experts experts, Arena arena) {
        this.rank = rank;
        this.experts = experts;
        placement = shape.placement();
        lowLatency = options.mode() == Mode.LOW_LATENCY;
        inbox = Rows.allocate(arena, shape.maxRows(), shape.hidden(), options.format());
        labels = new Labels(lowLatency ? 0 : shape.maxRows(), shape.topK());
        results = options.format() == RowFormat.BF16
                ? inbox
                : Rows.allocate(arena, shape.maxRows(), shape.hidden(), RowFormat.BF16);
    }

    /** For all the ranks, and the scratch rows of so many threads. */
    public static long memoryBytes(EpShape shape, EpOptions options, int threads) {
        long rows = (long) shape.ranks() * shape.maxRows();
        double cast = options.format() == RowFormat.BF16
                ? 0
                : (double) rows * options.format().pitch(shape.hidden());
        return (long)
                (cast + LayerMemory.rowBytes(rows + threads * Experts.scratchRows(shape, options), shape.hidden()));
    }

    /** Reads the labels of so many rows of the inbox: one count in normal mode, and otherwise one for each expert. */
    protected final void arrived(int... counts) {
        Routing local = lowLatency ? Labels.ofGroups(counts, counts.length) : labels.readBy(rank, placement, counts[0]);
        arrivals = new Arrivals(inbox.slice(0, local.tokens()), local);
    }

    @Override
    public final Arrivals arrivals() {
        return arrivals;
    }

    @Override
    public final void runExperts() {
        runExperts(0, arrivals.rows().count());
    }

    public final void runExperts(int firstRow, int endRow) {
        experts.run(rank, arrivals, firstRow, endRow, results);
    }
}
