package gradus.mpi.ep;

import gradus.core.ep.EpShape;
import gradus.core.ep.Labels;
import gradus.core.ep.Placement;
import gradus.core.ep.Plan;
import gradus.core.ep.Routing;
import gradus.core.ep.RowFormat;
import gradus.core.ep.Rows;
import gradus.mpi.internal.ep.MessagePath;
import gradus.mpi.internal.ep.RowProcessor;

/**
 * Low-latency mode's last move. Messages bring the rows by source rank and then by expert. The receiver regroups them,
 * so that each expert has one matrix, and combine undoes that before it sends the results back.
 */
@SuppressWarnings("NullAway.Init") // Dispatch sets what combine reads.
final class ByExpert extends MessagePath {
    private final MessagePath bySource;
    private final RowProcessor processor;
    private final Placement localExperts;

    /** Each row that arrived is a token here, with one trip. */
    private Plan regrouping;

    ByExpert(MessagePath bySource, RowProcessor processor, EpShape shape) {
        int rows = shape.maxRows();
        super(processor.allocate(rows, bySource.inbox.format()), processor.allocate(rows, RowFormat.BF16));
        this.bySource = bySource;
        this.processor = processor;
        localExperts = new Placement(1, shape.placement().localExperts());
    }

    @Override
    public Routing dispatch(Rows x, Routing routing) {
        regrouping = Plan.toExperts(bySource.dispatch(x, routing), localExperts);
        processor.gather(
                bySource.inbox, regrouping.tokensByRow(regrouping.trips()), inbox.slice(0, regrouping.trips()));
        return Labels.ofGroups(regrouping.counts(), localExperts.experts());
    }

    @Override
    public void combine(Rows out) {
        processor.gather(results, regrouping.rows(), bySource.results.slice(0, regrouping.trips()));
        bySource.combine(out);
    }

    @Override
    public Rows hostInbox() {
        return bySource.inbox;
    }
}
