package gradus.cuda.ep;

import gradus.core.BadInputException;
import gradus.core.Settings;
import gradus.core.ep.Arrivals;
import gradus.core.ep.Batch;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpOptions.Mode;
import gradus.core.ep.EpShape;
import gradus.core.ep.Rows;
import gradus.cuda.ep.device.BufferSizes;
import gradus.cuda.ep.device.BufferSizes.Buffer;
import gradus.cuda.ep.device.BufferSizes.Order;
import gradus.cuda.ep.device.DeviceBuffers;
import gradus.gpu.CudaGraph;
import gradus.gpu.DeviceArena;
import java.lang.foreign.Arena;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The {@code cuda} rung as a library: all the ranks of a layer on one GPU, for one thread at a time.
 *
 * <p>{@link #dispatch}, {@link #runExperts} and {@link #combine} only queue kernels on one stream. The host never needs
 * a count, so in either mode they can be {@link #record recorded} as a CUDA graph. Every call that moves data to or
 * from the host first waits for the stream. Host rows must not belong to a confined arena.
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
        return open(BufferSizes.of(shape, options, false), settings);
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
        Mode rowsAsIn = buffers.sizes().order() == Order.COMPACT ? Mode.NORMAL : Mode.LOW_LATENCY;
        batch.requireFits(shape, rowsAsIn, batch.tokens());
        buffers.load(batch);
    }

    /** Queues the layout, and then the sending of each token to its experts' ranks, with any cast. */
    public void dispatch() {
        layer.launches().layout().run();
        dispatchAgain();
    }

    /** Queues the sending alone: new tokens along the last dispatch's routes, as the backward pass of combine does. */
    public void dispatchAgain() {
        layer.launches().send().run();
    }

    /** Queues the options' experts. Your own can write the {@link Addresses#results} instead. */
    public void runExperts() {
        layer.experts().run();
    }

    /** Queues the sum of each token's results. */
    public void combine() {
        layer.launches().combine().run();
    }

    /**
     * Records what {@code calls} queues, without running it; they must not wait for the GPU. The result queues it all
     * with one call to the driver, for whatever tokens and routing are on the device by then.
     */
    public Runnable record(Runnable calls) {
        DeviceArena arena = buffers.arena();
        CudaGraph graph = new CudaGraph(arena, arena.stream(), calls);
        return () -> graph.queue(arena.stream());
    }

    /** Waits for all that is queued. Fails if a routing made on the device sent a rank more rows than its shape has. */
    public void await() {
        buffers.await();
    }

    /** Downloads the output, into rows shaped like the tokens. */
    public void fetch(List<Rows> out) {
        List<Integer> counts =
                IntStream.range(0, shape.ranks()).mapToObj(this::tokens).toList();
        if (!out.stream().map(Rows::count).toList().equals(counts)) {
            throw new BadInputException("The output must have " + counts + " rows by rank, as the tokens do.");
        }
        out.forEach(rows -> rows.requireBf16("The output", shape.hidden()));
        buffers.fetch(out);
    }

    /** Downloads what the last dispatch brought to a rank. In the expanded layout a row has its routing weight. */
    public Arrivals received(int rank, Arena arena) {
        return buffers.arrivals(rank, arena);
    }

    /** Uploads results that were made on the host, one for each received row. */
    public void putResults(int rank, Rows results) {
        results.requireBf16("The results", shape.hidden());
        int rows = buffers.ints(Buffer.ROW_COUNTS, rank)[0];
        if (results.count() != rows) {
            throw new BadInputException("Rank " + rank + " received " + rows + " rows, and needs as many results, not "
                    + results.count() + ".");
        }
        buffers.transfer(transfers -> transfers.upload(results, buffers.address(Buffer.RESULTS, rank)));
    }

    /** Downloads the last dispatch's layout of a rank's tokens. */
    public GpuLayout layout(int rank) {
        return new GpuLayout(shape.placement(), tokens(rank), buffers.ints(Buffer.MARKS, rank));
    }

    /** The tokens that each of a rank's experts has received, in all the layouts so far. */
    public long[] rowsPerExpert(int rank) {
        return buffers.longs(Buffer.ROWS_PER_EXPERT, rank);
    }

    public Addresses addresses(int rank) {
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

    /** The {@code CUstream} on which everything is queued, in the GPU's primary context. */
    public long stream() {
        return buffers.arena().stream().handle();
    }

    @Override
    public void close() {
        buffers.arena().close();
    }

    private int tokens(int rank) {
        return buffers.ints(Buffer.TOKEN_COUNTS, rank)[0];
    }
}
