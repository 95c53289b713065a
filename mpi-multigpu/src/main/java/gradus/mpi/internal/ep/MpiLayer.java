package gradus.mpi.internal.ep;

import static java.util.Objects.requireNonNull;

import gradus.core.ep.Arrivals;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpOptions.Mode;
import gradus.core.ep.EpShape;
import gradus.core.ep.LayerMemory;
import gradus.core.ep.Routing;
import gradus.core.ep.RowFormat;
import gradus.core.ep.Rows;
import gradus.core.ep.layer.Experts;
import gradus.core.ep.layer.Step;
import gradus.ranks.comm.Communicator;
import java.lang.foreign.Arena;
import org.jspecify.annotations.Nullable;

/** What one rank does in a layer over MPI. The route decides where rows go, and the processor is all that touches them. */
public final class MpiLayer implements RankWork {
    private record Loaded(Routing routing, Rows out) {}

    private final Processor processor;
    private final Route route;

    // These are in the processor's own memory.
    private final Rows tokens;
    private final Rows sent;
    private final Rows inbox;
    private final Rows results;
    private final Rows sums;

    private @Nullable Loaded loaded;
    private @Nullable Routing labels;

    private MpiLayer(Communicator world, Processor processor, EpShape shape, EpOptions options, Arena arena) {
        this.processor = processor;
        if (options.ranksPerNode().isPresent()) {
            route = new TwoHops(world, processor, shape, options, arena);
        } else if (options.mode() == Mode.NORMAL) {
            route = new FlatPath(world, processor, shape, options);
        } else {
            route = new LowLatencyPath(world, processor, shape, options);
        }
        boolean plain = options.format() == RowFormat.BF16;
        tokens = processor.allocate(shape.maxTokens(), RowFormat.BF16);
        sent = plain ? tokens : processor.allocate(shape.maxTokens(), options.format());
        inbox = processor.twin(route.inbox());
        results = processor.twin(route.results());
        sums = processor.allocate(shape.maxTokens(), RowFormat.BF16);
    }

    /** Takes over the processor. All ranks call this together. */
    public static MpiLayer on(Processor processor, Communicator world, EpShape shape, EpOptions options, Arena arena) {
        try {
            return new MpiLayer(world, processor, shape, options, arena);
        } catch (RuntimeException e) {
            processor.close();
            throw e;
        }
    }

    /** At most, for a rank on a core. Two hops also need room for the flat path, to count its bytes. */
    static double hostBytes(EpShape shape, EpOptions options) {
        double rows = 3.0 * shape.maxTokens() + Experts.scratchRows(shape, options);
        rows += hopRows(shape, options, options.mode()) + (options.mode() == Mode.NORMAL ? 0 : 2.0 * shape.maxRows());
        if (options.ranksPerNode().isPresent()) {
            EpShape rail = TwoHops.railShape(shape, options.ranksPerNode().getAsInt());
            rows += 4.0 * shape.maxTokens() + hopRows(rail, options, Mode.NORMAL) + inboxRows(shape, options);
        }
        return LayerMemory.rowBytes((long) rows, shape.hidden());
    }

    private static double hopRows(EpShape shape, EpOptions options, Mode mode) {
        double sent = Trips.most(shape, mode);
        double chunk = 1 + Processor.LONGEST_MESSAGE_BYTES / LayerMemory.rowBytes(1, shape.hidden());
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
        loaded = new Loaded(routing, out);
        copy(x, tokens, x.count());
    }

    @Override
    public void take(Step step) {
        Routing routing = requireNonNull(loaded).routing;
        int count = routing.tokens();
        switch (step) {
            case DISPATCH -> {
                if (sent.format() != RowFormat.BF16) {
                    processor.cast(tokens.slice(0, count), sent.slice(0, count));
                }
                labels = route.dispatch(sent, routing);
                copy(route.inbox(), inbox, labels.tokens());
            }
            case EXPERTS -> processor.runExperts(arrivalsIn(inbox), results.slice(0, received()));
            case COMBINE -> {
                copy(results, route.results(), received());
                route.combine(sums.slice(0, count));
            }
        }
    }

    /** Brings back what the experts would read, so that the checks cover its way to the processor too. */
    @Override
    public Arrivals arrivals() {
        copy(inbox, route.landing(), received());
        return arrivalsIn(route.landing());
    }

    @Override
    public void fetch() {
        copy(sums, requireNonNull(loaded).out, loaded.out.count());
    }

    @Override
    public long sharedBytes() {
        return route.sharedBytes();
    }

    @Override
    public String device() {
        return processor.device();
    }

    @Override
    public void close() {
        processor.close();
    }

    private int received() {
        return requireNonNull(labels).tokens();
    }

    private Arrivals arrivalsIn(Rows rows) {
        return new Arrivals(rows.slice(0, received()), requireNonNull(labels));
    }

    private void copy(Rows from, Rows to, int count) {
        if (count > 0 && from.memory().address() != to.memory().address()) {
            processor.copy(from.slice(0, count), to.slice(0, count));
        }
    }
}
