package gradus.epcomm;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import gradus.core.UnavailableException;
import gradus.core.VectorModule;
import gradus.core.ep.Routing;
import gradus.core.ep.RowFormat;
import gradus.core.ep.RowKernels;
import gradus.core.ep.RowSum;
import gradus.core.ep.Rows;
import gradus.epcomm.Mover.Area;
import gradus.epcomm.Mover.Lines;
import gradus.epcomm.Mover.Reducer;
import gradus.epcomm.Route.Fanout;
import gradus.epcomm.channel.Window;
import gradus.simd.ep.VectorRowKernels;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * One rank's end of dispatch and combine, for one thread at a time. Calls are collective: every rank makes the same
 * ones in the same order, even with nothing to send.
 *
 * <p>A {@link gradus.core.BadInputException} comes before any row moves, and the buffer stays usable: the peers wait
 * until the call is made again, the buffer is closed, or their timeout. After a {@link gradus.core.RunFailedException}
 * the rank has left the group.
 */
public final class EpBuffer implements AutoCloseable {
    private final Window window;
    private final EpConfig config;
    private final Runnable release;
    private final Checks checks;
    private final Exchange exchange;
    private final Mover mover;
    private final RowSum sum;
    private final LowLatency lowLatency;
    private final Scratch outgoing = new Scratch();
    private final Scratch expandedResults = new Scratch();
    private @Nullable Received latest;
    private boolean closed;

    EpBuffer(Window window, EpConfig config, Runnable release) {
        VectorModule.obstacle().ifPresent(why -> {
            throw new UnavailableException("Dispatch and combine cannot run: " + why);
        });
        RowKernels kernels = new VectorRowKernels();
        this.window = window;
        this.config = config;
        this.release = release;
        checks = new Checks(window.rank(), config);
        exchange = new Exchange(window, config);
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
        requireReadyToSend(x);
        checks.tokens(x, routing, config.maxTokens(), "maxTokens");
        if (worstRows < 0 || worstRows > config.receivedRows) {
            throw checks.refusal("worstRows must be from 0 to maxReceivedRows, which is " + config.receivedRows
                    + ", not " + worstRows + ".");
        }
        Plan plan = new Planner(rank(), config, exchange, routing).plan(x.format(), worstRows, mover, outgoing);
        return exchange.collective(() -> send(x, plan));
    }

    /** Sends new rows along an earlier dispatch's routes, with no layout or counts: the backward pass of combine. */
    public Received dispatch(Rows x, Received handle) {
        requireReadyToSend(x);
        Plan plan = planOf(handle);
        checks.shape("x", x, plan.route().tokens());
        return exchange.collective(() -> {
            exchange.run(Phase.CACHED, Exchange.subject(plan.id(), x.format()));
            return send(x, plan);
        });
    }

    /**
     * BF16 rows for the experts' results, which combine reads where they are. So it does the received rows, if the
     * experts overwrite those; any other rows cost the direct path a copy. There is one such buffer, and any combine
     * may reuse it.
     */
    public Rows combineBuffer(Received handle) {
        exchange.requireIdle();
        int count = planOf(handle).rows();
        return config.expanded
                ? expandedResults.rows(count, config.hidden(), RowFormat.BF16)
                : rowsIn(Area.RESULTS, count, RowFormat.BF16);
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
    public float[] combineWeights(Received handle, float[] values) {
        requireReady();
        Plan plan = planOf(handle);
        int topK = config.topK(), expected = plan.rows() * plan.routing().topK();
        if (values.length != expected) {
            throw checks.refusal(
                    "values must be " + expected + " floats, like the weights, not " + values.length + ".");
        }
        Route route = plan.route();
        Lines lines = new Lines(outgoing.atLeast(4L * topK * route.arrivals()), 4L * topK, 4L * topK);
        if (config.expanded) {
            lines.memory().fill((byte) 0);
            for (int row = 0; row < plan.rows(); row++) {
                if (plan.arrivalOfRow()[row] >= 0) {
                    long slot = lines.at(plan.arrivalOfRow()[row]) + 4L * plan.slotOfRow()[row];
                    lines.memory().set(JAVA_FLOAT, slot, values[row]);
                }
            }
        } else {
            MemorySegment.copy(values, 0, lines.memory(), JAVA_FLOAT, 0, route.arrivals() * topK);
        }
        float[] sums = new float[route.tokens() * topK];
        gather(plan, lines, Reducers.weights(sums, topK), Phase.WEIGHTS, Area.TAGS);
        return sums;
    }

    /** Leaves the group, so that no peer waits for this rank, and frees the memory of its results. It never waits. */
    @Override
    public void close() {
        if (!closed) {
            closed = true;
            leave();
            mover.close();
            lowLatency.free();
            outgoing.close();
            expandedResults.close();
            release.run();
        }
    }

    void leave() {
        exchange.peers.leave(rank());
    }

    @SuppressWarnings("ReferenceEquality")
    boolean isLatest(Received received) {
        return received == latest;
    }

    private Received send(Rows x, Plan plan) {
        Received received = new Received(this, plan, rowsIn(Area.RECEIVED, plan.rows(), x.format()));
        latest = received;
        Rows rows = received.rows();
        mover.scatter(plan.route(), Lines.of(x), Lines.of(rows));
        for (int local = 0; config.expanded && local < plan.expertCounts().length; local++) {
            int tokens = received.tokensFor(local), padding = received.alignedTokensFor(local) - tokens;
            rows.slice(received.firstRowOf(local) + tokens, padding).memory().fill((byte) 0);
        }
        return received;
    }

    private void combine(Received handle, Rows results, boolean weighted, Rows out, Rows... biases) {
        requireReady();
        Plan plan = planOf(handle);
        checks.bf16("results", results, plan.rows());
        checks.bf16("out", out, plan.route().tokens());
        checks.apart("out", out, "results", results.memory());
        checks.apart("out", out, "the shared memory", window.local());
        for (Rows bias : biases) {
            checks.bf16("a bias", bias, plan.route().tokens());
            checks.apart("a bias", bias, "the combine buffer", config.map.results.all(window.local()));
        }
        Rows byArrival = config.expanded ? sumLocally(plan, results, weighted) : results;
        gather(plan, Lines.of(byArrival), Reducers.rows(sum, out, biases), Phase.COMBINE, Area.RESULTS);
    }

    private Rows sumLocally(Plan plan, Rows results, boolean weighted) {
        Fanout landings = plan.route().landings();
        Rows sums = rowsIn(Area.RESULTS, landings.items(), RowFormat.BF16);
        for (int arrival = 0; arrival < sums.count(); arrival++) {
            for (int i = landings.first()[arrival]; i < landings.first()[arrival + 1]; i++) {
                int row = landings.row()[i];
                sum.add(results, row, weighted ? plan.routing().weight(row, 0) : 1);
            }
            sum.writeTo(sums, arrival);
        }
        return sums;
    }

    private void gather(Plan plan, Lines lines, Reducer reducer, Phase phase, Area staging) {
        exchange.collective(() -> {
            mover.gather(plan.route(), lines, reducer, phase, plan.id(), staging);
            return plan;
        });
    }

    private Rows rowsIn(Area area, int count, RowFormat format) {
        long pitch = format.pitch(config.hidden());
        return new Rows(mover.area(area, count * pitch), count, config.hidden(), format, pitch);
    }

    @SuppressWarnings("ReferenceEquality")
    private Plan planOf(Received handle) {
        checks.handle(handle.owner == this);
        return handle.plan;
    }

    private void requireReadyToSend(Rows x) {
        requireReady();
        checks.apart("x", x, "the rows last received", mover.area(Area.RECEIVED, 0));
    }

    private void requireReady() {
        exchange.requireIdle();
        int[] masked = exchange.peers.masked();
        if (masked.length > 0) {
            throw checks.refusal(
                    "rank " + masked[0] + " is masked, and normal mode needs every rank. Use low-latency mode.");
        }
    }
}
