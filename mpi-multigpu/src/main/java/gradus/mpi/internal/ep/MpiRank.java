package gradus.mpi.internal.ep;

import gradus.core.ep.Arrivals;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpOptions.Mode;
import gradus.core.ep.EpShape;
import gradus.core.ep.LayerLimits;
import gradus.core.ep.LayerMemory;
import gradus.core.ep.Routing;
import gradus.core.ep.RowFormat;
import gradus.core.ep.Rows;
import gradus.core.ep.layer.EpRank;
import gradus.core.ep.layer.Experts;

/**
 * One rank of a layer over MPI. The path decides where rows go, and the processor is all that touches them. If the
 * processor has memory of its own, this class copies the rows in and out.
 */
@SuppressWarnings("NullAway.Init") // The job holds the steps to their order, so each finds what the one before it set.
public final class MpiRank extends EpRank {
    private final RowProcessor processor;
    private final MessagePath path;

    // These are in the processor's own memory.
    private final Rows tokens;
    private final Rows sent;
    private final Rows inbox;
    private final Rows results;
    private final Rows sums;

    private Routing labels;

    /** Takes over the processor. */
    public MpiRank(RowProcessor processor, MessagePath path, EpShape shape, EpOptions options) {
        this.processor = processor;
        this.path = path;
        tokens = processor.allocate(shape.maxTokens(), RowFormat.BF16);
        sent = options.format() == RowFormat.BF16 ? tokens : processor.allocate(shape.maxTokens(), options.format());
        inbox = processor.twin(path.inbox);
        results = processor.twin(path.results);
        sums = processor.allocate(shape.maxTokens(), RowFormat.BF16);
    }

    /**
     * The layer as a rail of two hops sees it. A forwarder gets no more than its rail has, and no more than its node
     * receives.
     */
    public static EpShape railShape(EpShape shape, int perNode) {
        int nodes = shape.ranks() / perNode;
        long rows = Math.min((long) nodes * shape.maxTokens(), (long) perNode * shape.maxRows());
        int most = LayerLimits.within("The rows that a rank forwards", rows, 0, LayerLimits.ARRAY);
        return new EpShape(nodes, shape.experts(), shape.hidden(), shape.topK(), shape.maxTokens(), most);
    }

    /** At most, for a rank on a core. Two hops also need room for the flat path, to count its bytes. */
    static double hostBytes(EpShape shape, EpOptions options) {
        double rows = 3.0 * shape.maxTokens() + Experts.scratchRows(shape, options);
        rows += hopRows(shape, options, options.mode()) + (options.mode() == Mode.NORMAL ? 0 : 2.0 * shape.maxRows());
        if (options.ranksPerNode().isPresent()) {
            EpShape rail = railShape(shape, options.ranksPerNode().getAsInt());
            rows += 4.0 * shape.maxTokens() + hopRows(rail, options, Mode.NORMAL) + inboxRows(shape, options);
        }
        return LayerMemory.rowBytes((long) rows, shape.hidden());
    }

    private static double hopRows(EpShape shape, EpOptions options, Mode mode) {
        double sent = shape.maxTrips(mode);
        double chunk = 1 + RowProcessor.LONGEST_MESSAGE_BYTES / LayerMemory.rowBytes(1, shape.hidden());
        return inboxRows(shape, options)
                + sent
                + 2 * Math.min(sent, shape.ranks() * chunk)
                + (options.logFmt() ? sent + shape.maxRows() : 0);
    }

    private static double inboxRows(EpShape shape, EpOptions options) {
        return shape.maxRows() * (options.format() == RowFormat.BF16 ? 1 : 1.6);
    }

    @Override
    public void load(Rows x, Routing routing, Rows out) {
        super.load(x, routing, out);
        copy(x, tokens, x.count());
    }

    @Override
    public void dispatch() {
        if (sent.format() != RowFormat.BF16) {
            processor.cast(tokens.slice(0, routing.tokens()), sent.slice(0, routing.tokens()));
        }
        labels = path.dispatch(sent, routing);
        copy(path.inbox, inbox, labels.tokens());
    }

    @Override
    public void runExperts() {
        processor.runExperts(new Arrivals(inbox.slice(0, labels.tokens()), labels), results.slice(0, labels.tokens()));
    }

    @Override
    public void combine() {
        copy(results, path.results, labels.tokens());
        path.combine(sums.slice(0, routing.tokens()));
    }

    /** Brings back what the experts would read, so that the checks cover its way to the processor too. */
    @Override
    public Arrivals arrivals() {
        copy(inbox, path.hostInbox(), labels.tokens());
        return new Arrivals(path.hostInbox().slice(0, labels.tokens()), labels);
    }

    @Override
    public void fetch() {
        copy(sums, out, out.count());
    }

    @Override
    public void close() {
        processor.close();
    }

    private void copy(Rows from, Rows to, int count) {
        if (count > 0 && from.memory().address() != to.memory().address()) {
            processor.copy(from.slice(0, count), to.slice(0, count));
        }
    }
}
