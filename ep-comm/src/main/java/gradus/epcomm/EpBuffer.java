package gradus.epcomm;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import gradus.core.UnavailableException;
import gradus.core.VectorModule;
import gradus.core.ep.Lease;
import gradus.core.ep.Routing;
import gradus.core.ep.RowFormat;
import gradus.core.ep.RowKernels;
import gradus.core.ep.RowSum;
import gradus.core.ep.Rows;
import gradus.epcomm.Mover.Area;
import gradus.epcomm.Mover.Lines;
import gradus.epcomm.Mover.Reducer;
import gradus.epcomm.Mover.RowReducer;
import gradus.epcomm.channel.Window;
import gradus.simd.ep.VectorRowKernels;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One rank's end of dispatch and combine, for one thread at a time: a second is refused. Calls are collective: every
 * rank makes the same ones in the same order, even with nothing to send.
 *
 * <p>A {@link gradus.core.BadInputException} comes before any row moves, and the buffer stays usable: the peers wait
 * until the call is made again, the buffer is closed, or their timeout. After a {@link gradus.core.RunFailedException}
 * the rank has left the group.
 */
public final class EpBuffer implements AutoCloseable {
    static final String CLOSED = "their buffer is closed. Copy rows that must last longer.";

    private final Window window;
    private final EpConfig config;
    private final Runnable release;
    private final Checks checks;
    private final SignalExchange exchange;
    private final Mover mover;
    private final RowSum sum;
    private final LowLatency lowLatency;
    private final GrowingBuffer outgoing = new GrowingBuffer();
    private final GrowingBuffer expandedResults = new GrowingBuffer();
    private Lease inboxLease = new Lease();
    private Lease resultsLease = new Lease();
    private @Nullable Received resultsOwner;

    EpBuffer(Window window, EpConfig config, Runnable release) {
        VectorModule.obstacle().ifPresent(why -> {
            throw new UnavailableException("Dispatch and combine cannot run: " + why);
        });
        RowKernels kernels = new VectorRowKernels();
        this.window = window;
        this.config = config;
        this.release = release;
        checks = new Checks(window.rank(), config);
        exchange = new SignalExchange(window, config);
        mover = switch (config.path()) {
            case DIRECT -> new DirectPath(window, config, exchange);
            case RING -> new RingPath(window, config, exchange);
        };
        sum = kernels.newSum(config.hidden());
        lowLatency = new LowLatency(window, config, exchange, kernels);
    }

    public int rank() {
        return window.rank();
    }

    public EpConfig config() {
        return config;
    }

    /** The calls of low-latency mode. They may alternate freely with the normal ones. */
    public LowLatency lowLatency() {
        return lowLatency;
    }

    /** Sends each token, once, to each rank that holds any of its experts. The rows go as they are, BF16 or FP8. */
    public Received dispatch(Rows x, Routing routing) {
        return dispatch(x, routing, 0);
    }

    /**
     * Dispatches into an output of exactly {@code worstRows} rows, so that its shape is known beforehand; 0 means as
     * many as arrive. The spare rows name no expert and hold anything. If more would arrive, every rank refuses.
     */
    public Received dispatch(Rows x, Routing routing, int worstRows) {
        try (var _ = exchange.enter()) {
            requireReadyToSend(x);
            checks.shape("x", x, routing.tokens());
            return send(x, plan(routing, x.format(), worstRows));
        }
    }

    /** Sends new rows along an earlier dispatch's routes, with no layout or counts: the backward pass of combine. */
    public Received dispatch(Rows x, Received earlier) {
        try (var _ = exchange.enter()) {
            requireReadyToSend(x);
            Handle handle = handleOf(earlier);
            checks.shape("x", x, handle.route().tokens());
            exchange.collective(() -> exchange.run(Phase.CACHED, SignalExchange.subject(handle.id(), x.format())));
            return send(x, handle);
        }
    }

    /**
     * Begins a dispatch whose rows the caller puts one by one, on the direct path. It exchanges the counts and the
     * labels, so that every trip has its row.
     */
    public Delivery reserve(Routing routing, RowFormat format) {
        try (var _ = exchange.enter()) {
            requireNobodyMasked();
            if (!(mover instanceof DirectPath direct)) {
                throw checks.refusal("only the direct path can write into a peer's inbox. Use dispatch.");
            }
            return new Delivery(direct, exchange, checks, openInbox(plan(routing, format, 0), format));
        }
    }

    /**
     * BF16 rows for the experts' results, which combine reads where they are. So it does the received rows, if the
     * experts overwrite those; any other rows cost the direct path a copy. There is one such buffer. The rows last
     * until it is given to another dispatch, or until a combine of other rows needs it.
     */
    @SuppressWarnings("ReferenceEquality")
    public Rows combineBuffer(Received received) {
        try (var _ = exchange.enter()) {
            int count = handleOf(received).rows();
            if (received != resultsOwner || resultsLease.hasEnded()) {
                resultsLease.end("normal mode has one combineBuffer, and another dispatch has asked for it. Combine"
                        + " each batch before the next asks, or use rows of your own.");
                resultsLease = new Lease();
                resultsOwner = received;
            }
            Rows rows = config.expanded
                    ? expandedResults.rows(count, config.hidden(), RowFormat.BF16)
                    : rowsIn(Area.RESULTS, count, RowFormat.BF16);
            return rows.lent(resultsLease);
        }
    }

    /**
     * Returns a result for each received row to its token, and writes the token's sum to {@code out}: the biases, then
     * the ranks ascending, in float32, rounded once. No weights are applied. In the expanded layout each rank first
     * sums its rows of a token, slots ascending, and rounds that.
     */
    public void combine(Received handle, Rows results, Rows out, Rows... biases) {
        combine(handle, results, false, out, biases);
    }

    /** As {@link #combine} in the expanded layout, with each row first multiplied by its routing weight. */
    public void combineWeighted(Received handle, Rows results, Rows out, Rows... biases) {
        if (!config.expanded) {
            throw checks.refusal(
                    "a row has one weight only in the expanded layout. Set expanded(true), or use combine.");
        }
        combine(handle, results, true, out, biases);
    }

    /**
     * Sums values shaped like the received weights, such as their gradients, back into the tokens' slots. Given the
     * received weights themselves, it restores the original ones, with 0 where a slot named no expert.
     */
    public float[] combineWeights(Received received, float[] values) {
        try (var _ = exchange.enter()) {
            requireNobodyMasked();
            Handle handle = handleOf(received);
            int topK = config.topK(), expected = handle.rows() * handle.byRow().topK();
            if (values.length != expected) {
                throw checks.refusal(
                        "values must be " + expected + " floats, like the weights, not " + values.length + ".");
            }
            int slots = handle.route().arrivals() * topK;
            Lines lines = new Lines(outgoing.atLeast(4L * slots), 4L * topK, 4L * topK);
            MemorySegment.copy(handle.bySlot(values), 0, lines.memory(), JAVA_FLOAT, 0, slots);
            float[] sums = new float[handle.route().tokens() * topK];
            gather(handle, lines, Phase.WEIGHTS, Area.LABELS, (token, memory, offset) -> {
                for (int slot = 0; slot < topK; slot++) {
                    sums[token * topK + slot] += memory.get(JAVA_FLOAT, offset + 4L * slot);
                }
            });
            return sums;
        }
    }

    /**
     * Leaves the group, so that no peer waits for this rank, and frees the memory of its results. It never waits, and
     * it is refused while another thread is in a call.
     */
    @Override
    public void close() {
        exchange.use.close(() -> {
            leave();
            inboxLease.end(CLOSED);
            resultsLease.end(CLOSED);
            mover.close();
            lowLatency.free();
            outgoing.close();
            expandedResults.close();
            release.run();
        });
    }

    void leave() {
        exchange.peers.leave(rank());
    }

    private Handle plan(Routing routing, RowFormat format, int worstRows) {
        checks.routing(routing, config.maxTokens(), "maxTokens");
        if (worstRows < 0 || worstRows > config.receivedRows) {
            throw checks.refusal("worstRows must be from 0 to maxReceivedRows, which is " + config.receivedRows
                    + ", not " + worstRows + ".");
        }
        return new Planner(rank(), config, exchange, routing).plan(format, worstRows, mover, outgoing);
    }

    private Received send(Rows x, Handle handle) {
        return exchange.collective(() -> {
            Received received = openInbox(handle, x.format());
            mover.scatter(handle.route(), Lines.of(x), Lines.of(received.rows()));
            return received;
        });
    }

    /** Gives the inbox to a new dispatch, and clears the rows that pad its experts' groups. */
    private Received openInbox(Handle handle, RowFormat format) {
        inboxLease.end("a later dispatch has reused their memory. Copy rows that must last longer.");
        inboxLease = new Lease();
        Received received = new Received(
                this, handle, rowsIn(Area.RECEIVED, handle.rows(), format).lent(inboxLease));
        for (int local = 0; config.expanded && local < handle.expertCounts().length; local++) {
            int tokens = received.tokensFor(local), padding = received.alignedTokensFor(local) - tokens;
            received.rows()
                    .slice(received.firstRowOf(local) + tokens, padding)
                    .memory()
                    .fill((byte) 0);
        }
        return received;
    }

    private void combine(Received received, Rows results, boolean weighted, Rows out, Rows... biases) {
        try (var _ = exchange.enter()) {
            requireNobodyMasked();
            Handle handle = handleOf(received);
            checks.bf16("results", results, handle.rows());
            checks.bf16("out", out, handle.route().tokens());
            checks.apart("out", out, "results", results.memory());
            checks.apart("out", out, "the shared memory", window.local());
            for (Rows bias : biases) {
                checks.bf16("a bias", bias, handle.route().tokens());
                checks.apart("a bias", bias, "the combine buffer", config.map.results.all(window.local()));
            }
            Rows byArrival = results;
            if (config.expanded) {
                byArrival = rowsIn(Area.RESULTS, handle.route().arrivals(), RowFormat.BF16);
                handle.sumByArrival(results, weighted, sum, byArrival);
            }
            Lines lines = Lines.of(byArrival);
            if (mover instanceof DirectPath direct && !direct.isExposed(lines)) {
                resultsLease.end("a combine of other rows has reused their memory. Combine a combineBuffer first.");
            }
            gather(handle, lines, Phase.COMBINE, Area.RESULTS, new RowReducer(sum, out, List.of(biases)));
        }
    }

    private void gather(Handle handle, Lines lines, Phase phase, Area staging, Reducer reducer) {
        exchange.collective(() -> mover.gather(handle.route(), lines, reducer, phase, handle.id(), staging));
    }

    private Rows rowsIn(Area area, int count, RowFormat format) {
        long pitch = format.pitch(config.hidden());
        return new Rows(mover.area(area, count * pitch), count, config.hidden(), format, pitch);
    }

    @SuppressWarnings("ReferenceEquality")
    private Handle handleOf(Received received) {
        checks.handle(received.owner == this);
        return received.handle;
    }

    private void requireReadyToSend(Rows x) {
        requireNobodyMasked();
        checks.apart("x", x, "the rows last received", mover.area(Area.RECEIVED, 0));
    }

    private void requireNobodyMasked() {
        int[] masked = exchange.peers.masked();
        if (masked.length > 0) {
            throw checks.refusal(
                    "rank " + masked[0] + " is masked, and normal mode needs every rank. Use low-latency mode.");
        }
    }
}
