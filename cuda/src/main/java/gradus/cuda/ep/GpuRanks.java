package gradus.cuda.ep;

import static gradus.cuda.ep.device.KernelLauncher.inOrder;

import gradus.core.BadInputException;
import gradus.core.ExclusiveUse;
import gradus.core.Settings;
import gradus.core.ep.Arrivals;
import gradus.core.ep.Batch;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpOptions.Mode;
import gradus.core.ep.EpShape;
import gradus.core.ep.LayerLimits;
import gradus.core.ep.Rows;
import gradus.cuda.ep.LayerProgress.Stage;
import gradus.cuda.ep.device.BufferSizes;
import gradus.cuda.ep.device.BufferSizes.Buffer;
import gradus.cuda.ep.device.BufferSizes.Order;
import gradus.cuda.ep.device.BufferSizes.Peers;
import gradus.cuda.ep.device.DeviceBuffers;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The {@code cuda} rung as a library: all the ranks of a layer on one GPU, for one thread at a time.
 *
 * <p>{@link #dispatch}, {@link #runExperts} and {@link #combine} only queue kernels on one stream. The host never needs
 * a count, so in either mode they can be {@link #record recorded} as a CUDA graph. Every call that moves data to or
 * from the host first waits for the stream. Host rows must not belong to a confined arena. A call out of order, from a
 * second thread or after {@link #close} throws {@link IllegalStateException}.
 *
 * {@snippet :
 * try (GpuRanks ranks = GpuRanks.open(shape, options, Settings.defaults())) {
 *     Runnable layer = ranks.record(() -> { ranks.dispatch(); ranks.runExperts(); ranks.combine(); });
 *     ranks.load(batch);
 *     layer.run();
 *     ranks.fetch(out);
 * }
 * }
 */
public final class GpuRanks implements AutoCloseable {

    /**
     * One rank's device addresses, for kernels of your own on {@link #stream}. They never change. Rows lie at their
     * format's {@link gradus.core.ep.RowFormat#pitch pitch}.
     *
     * @param tokenCount one int, at most the shape's tokens
     * @param ids an int for each token and slot; one that is no expert's id is skipped
     * @param weights a float for each token and slot
     * @param expertCounts an int for each local expert: its received tokens
     * @param firstRows where rows are by expert, an int for each local expert: its first row
     * @param results a BF16 row for each received one. Combine reads them here, with no copy
     */
    public record Addresses(
            long tokenCount,
            long tokens,
            long ids,
            long weights,
            long received,
            long expertCounts,
            long firstRows,
            long results,
            long out) {}

    private final OneGpuVariant.Layer layer;
    private final DeviceBuffers buffers;
    private final EpShape shape;
    private final ExclusiveUse use = new ExclusiveUse("GpuRanks");
    private LayerProgress progress = LayerProgress.START;
    private boolean addressesShared;

    /** The ranks that were given results since the last step. */
    private final BitSet supplied = new BitSet();

    /** While a graph is recorded: its steps, which are taken whenever it is replayed. */
    private @Nullable List<UnaryOperator<LayerProgress>> recording;

    private GpuRanks(OneGpuVariant.Layer layer) {
        this.layer = layer;
        buffers = layer.buffers();
        shape = buffers.sizes().shape();
    }

    private static GpuRanks open(BufferSizes sizes, Settings settings) {
        CudaEp rung = new CudaEp();
        rung.requireAvailable(settings);
        return rung.open(sizes, settings, GpuRanks::new);
    }

    /** Ranks in the options' mode. Refuses a shape that does not fit on the GPU. */
    public static GpuRanks open(EpShape shape, EpOptions options, Settings settings) {
        return open(BufferSizes.of(shape, options, Peers.IN_ONE_LAUNCH), settings);
    }

    /**
     * Normal mode with a row for each token and local expert, grouped by expert, so that each expert sees one matrix.
     * Groups start on multiples of {@code alignment}, with rows of zeros between them. Combine applies the weights, and
     * gives normal mode's bits. The shape counts rows as low-latency mode does, without the padding.
     */
    public static GpuRanks openExpanded(EpShape shape, EpOptions options, Settings settings, int alignment) {
        return open(BufferSizes.expanded(shape, options, alignment), settings);
    }

    /** Uploads every rank's tokens and routing. */
    public void load(Batch batch) {
        try (var _ = enterUnrecorded("load")) {
            Mode rowsAsIn = buffers.sizes().order() == Order.COMPACT ? Mode.NORMAL : Mode.LOW_LATENCY;
            batch.requireFits(shape, rowsAsIn, batch.tokens());
            batch.tokens().forEach(rows -> requireShared(rows.memory()));
            use.loading();
            progress = progress.load(counts(batch.tokens()));
            buffers.load(batch);
        }
    }

    /** Queues the layout, and then the sending of each token to its experts' ranks, with any cast. */
    public void dispatch() {
        queue(
                List.of(LayerProgress::dispatch),
                inOrder(layer.launches().layout(), layer.launches().send()));
    }

    /** Queues the sending alone: new tokens along the last dispatch's routes, as the backward pass of combine does. */
    public void dispatchAgain() {
        queue(List.of(LayerProgress::dispatchAgain), layer.launches().send());
    }

    /** Queues the options' experts. Your own can write the {@link Addresses#results} instead. */
    public void runExperts() {
        queue(List.of(LayerProgress::runExperts), layer.experts());
    }

    /** Queues the sum of each token's results. */
    public void combine() {
        queue(
                List.of(before -> before.combine(addressesShared)),
                layer.launches().combine());
    }

    /**
     * Records what {@code calls} queues, without running it; they must not wait for the GPU. The result queues it all
     * with one call to the driver, for whatever tokens and routing are on the device by then.
     */
    public Runnable record(Runnable calls) {
        try (var _ = enterUnrecorded("record")) {

            List<UnaryOperator<LayerProgress>> steps = new ArrayList<>();
            recording = steps;
            try {
                Runnable graph = buffers.arena().record(calls);
                return () -> {
                    try (var _ = enterUnrecorded("A replay")) {
                        queue(steps, graph);
                    }
                };
            } finally {
                recording = null;
            }
        }
    }

    /** Waits for all that is queued. Fails if a routing made on the device sent a rank more rows than its shape has. */
    public void await() {
        try (var _ = enterUnrecorded("await")) {
            buffers.await();
        }
    }

    /** Downloads the output, into rows shaped like the tokens. */
    public void fetch(List<Rows> out) {
        try (var _ = enterUnrecorded("fetch")) {
            List<Integer> counts =
                    IntStream.range(0, shape.ranks()).mapToObj(this::tokens).toList();
            if (!counts(out).equals(counts)) {
                throw new BadInputException("The output must have " + counts + " rows by rank, as the tokens do.");
            }
            out.forEach(rows -> rows.requireBf16("The output", shape.hidden()));
            out.forEach(rows -> requireShared(rows.memory()));
            Batch.requireApart(out);
            progress().require(Stage.COMBINED, "fetch");
            buffers.fetch(out);
            use.fetched();
        }
    }

    /** Downloads what the last dispatch brought to a rank. In the expanded layout a row has its routing weight. */
    public Arrivals received(int rank, Arena arena) {
        try (var _ = enterUnrecorded("received")) {
            requireShared(arena.allocate(0));
            progress().require(Stage.DISPATCHED, "received");
            return buffers.arrivals(rank, arena);
        }
    }

    /** Uploads results that were made on the host, one for each received row. */
    public void putResults(int rank, Rows results) {
        try (var _ = enterUnrecorded("putResults")) {
            progress().require(Stage.DISPATCHED, "putResults");
            results.requireBf16("The results", shape.hidden());
            requireShared(results.memory());
            if (results.count() != rows(rank)) {
                throw new BadInputException("Rank " + rank + " received " + rows(rank)
                        + " rows, and needs as many results, not " + results.count() + ".");
            }
            buffers.transfer(transfers -> transfers.upload(results, buffers.address(Buffer.RESULTS, rank)));
            supplied.set(rank);
            if (progress.stage() == Stage.COMBINED
                    || IntStream.range(0, shape.ranks()).allMatch(other -> supplied.get(other) || rows(other) == 0)) {
                progress = progress.runExperts();
            }
        }
    }

    /** Downloads the last dispatch's layout of a rank's tokens. */
    public GpuLayout layout(int rank) {
        try (var _ = enterUnrecorded("layout")) {
            progress().require(Stage.DISPATCHED, "layout");
            return new GpuLayout(shape.placement(), tokens(rank), buffers.ints(Buffer.MARKS, rank));
        }
    }

    /** The tokens that each of a rank's experts has received, in all the layouts so far. */
    public long[] rowsPerExpert(int rank) {
        try (var _ = enterUnrecorded("rowsPerExpert")) {
            return buffers.longs(Buffer.ROWS_PER_EXPERT, rank);
        }
    }

    public Addresses addresses(int rank) {
        try (var _ = use.enter()) {
            addressesShared = true;
            return new Addresses(
                    buffers.address(Buffer.TOKEN_COUNTS, rank),
                    buffers.address(Buffer.TOKENS, rank),
                    buffers.address(Buffer.IDS, rank),
                    buffers.address(Buffer.WEIGHTS, rank),
                    buffers.address(Buffer.ROWS, rank),
                    buffers.address(Buffer.EXPERT_COUNTS, rank),
                    buffers.address(Buffer.FIRST_ROWS, rank),
                    buffers.address(Buffer.RESULTS, rank),
                    buffers.address(Buffer.OUT, rank));
        }
    }

    /** The {@code CUstream} on which everything is queued, in the GPU's primary context. */
    public long stream() {
        return buffers.arena().stream().handle();
    }

    @Override
    public void close() {
        try (var _ = use.enter()) {
            requireNotRecording("close");
            buffers.arena().close();
        }
    }

    /** Nothing is queued unless all the steps are in order. */
    private void queue(List<UnaryOperator<LayerProgress>> steps, Runnable launches) {
        try (var _ = use.enter()) {
            buffers.arena().requireOpen();
            if (recording != null) {
                recording.addAll(steps);
            } else {
                LayerProgress after = progress();
                for (UnaryOperator<LayerProgress> step : steps) {
                    after = step.apply(after);
                }
                progress = after;
                supplied.clear();
            }
            launches.run();
        }
    }

    /** Enters a call that a graph cannot hold. */
    private ExclusiveUse.Entry enterUnrecorded(String call) {
        try (var _ = use.enter()) {
            buffers.arena().requireOpen();
            requireNotRecording(call);
            return use.enter();
        }
    }

    private LayerProgress progress() {
        use.requireOwnLoad();
        return progress;
    }

    private void requireNotRecording(String call) {
        if (recording != null) {
            throw new IllegalStateException(call + " cannot be recorded in a graph. Call it outside record.");
        }
    }

    private static void requireShared(MemorySegment memory) {
        if (!memory.isAccessibleBy(Thread.ofVirtual().unstarted(() -> {}))) {
            throw new BadInputException("Other threads copy rows to and from the GPU, so the rows cannot belong to a"
                    + " confined arena. Use Arena.ofShared() or Arena.ofAuto().");
        }
    }

    private static List<Integer> counts(List<Rows> byRank) {
        return byRank.stream().map(Rows::count).toList();
    }

    private int rows(int rank) {
        return buffers.ints(Buffer.ROW_COUNTS, rank)[0];
    }

    private int tokens(int rank) {
        int count = buffers.ints(Buffer.TOKEN_COUNTS, rank)[0];
        return LayerLimits.within("Rank " + rank + "'s token count on the device", count, 0, shape.maxTokens());
    }
}
