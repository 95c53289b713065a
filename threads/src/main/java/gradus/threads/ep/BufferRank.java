package gradus.threads.ep;

import gradus.core.Settings;
import gradus.core.ep.Arrivals;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpOptions.Mode;
import gradus.core.ep.EpShape;
import gradus.core.ep.Labels;
import gradus.core.ep.LayerMemory;
import gradus.core.ep.RowFormat;
import gradus.core.ep.RowKernels;
import gradus.core.ep.Rows;
import gradus.core.ep.layer.EpRank;
import gradus.core.ep.layer.Experts;
import gradus.epcomm.DataPath;
import gradus.epcomm.EpBuffer;
import gradus.epcomm.EpConfig;
import gradus.epcomm.ExpertRows;
import gradus.epcomm.Received;
import gradus.simd.SimdPacked;
import gradus.simd.ep.RowWarmUp;
import gradus.simd.ep.VectorRowKernels;
import java.lang.foreign.Arena;
import java.time.Duration;
import java.util.stream.IntStream;

/**
 * A rank that sees only its own tokens and its own buffer of gradus-ep-comm, so it does not know whether its peers are
 * threads or processes. Its experts write where combine will read, so that combine has nothing to copy first.
 */
@SuppressWarnings("NullAway.Init") // The job holds the steps to their order, so each finds what the one before it set.
public abstract class BufferRank extends EpRank {
    final EpBuffer buffer;
    final RowFormat format;
    final RowKernels kernels = new VectorRowKernels();
    final Experts experts;

    Rows results;

    BufferRank(EpBuffer buffer, EpShape shape, EpOptions options, Arena arena) {
        RowWarmUp.before(shape, options);
        this.buffer = buffer;
        format = options.format();
        experts = new Experts(shape, options, kernels, new SimdPacked(), arena);
    }

    /** The buffers that a layer needs. */
    public static EpConfig config(EpShape shape, EpOptions options, Duration timeout) {
        EpConfig.Builder config = EpConfig.builder()
                .ranks(shape.ranks())
                .experts(shape.experts())
                .hidden(shape.hidden())
                .topK(shape.topK())
                .timeout(timeout);
        if (options.mode() == Mode.LOW_LATENCY) {
            return config.lowLatencyTokens(shape.maxTokens())
                    .logFmt(options.logFmt())
                    .build();
        }
        return config.maxTokens(shape.maxTokens())
                .maxReceivedRows(shape.maxRows())
                .path(options.path() == EpOptions.Path.RING ? DataPath.RING : DataPath.DIRECT)
                .build();
    }

    /** For all ranks: the shared memory, and at most the rows that each keeps to itself. */
    public static long memoryBytes(EpShape shape, EpOptions options, Settings settings) {
        long rows = Experts.scratchRows(shape, options) + (options.logFmt() ? shape.maxRows() : 0);
        if (options.mode() == Mode.LOW_LATENCY || options.path() == EpOptions.Path.RING) {
            rows += 2L * shape.maxRows();
        }
        rows += options.format() == RowFormat.BF16 ? 0 : shape.maxTokens();
        double shared = config(shape, options, settings.timeout()).sizeHint();
        return (long) (shape.ranks() * (shared + LayerMemory.rowBytes(rows, shape.hidden())));
    }

    @Override
    public final void close() {
        buffer.close();
    }

    /**
     * Normal mode. This dispatch is one call of the library, which takes the rows in the format that they travel in.
     */
    static class Normal extends BufferRank {
        /** Room for tokens that have been cast to FP8. */
        private final Rows cast;

        Received received;

        Normal(EpBuffer buffer, EpShape shape, EpOptions options, Arena arena) {
            super(buffer, shape, options, arena);
            cast = Rows.allocate(arena, format == RowFormat.BF16 ? 0 : shape.maxTokens(), shape.hidden(), format);
        }

        @Override
        public void dispatch() {
            received = buffer.dispatch(toSend(x), routing);
        }

        /** Some tokens in the format that they travel in. The rows last until the next call. */
        final Rows toSend(Rows tokens) {
            if (format == RowFormat.BF16) {
                return tokens;
            }
            Rows narrow = cast.slice(0, tokens.count());
            kernels.cast(tokens, narrow);
            return narrow;
        }

        @Override
        public final Arrivals arrivals() {
            return new Arrivals(received.rows(), received.routing());
        }

        @Override
        public final void runExperts() {
            results = format == RowFormat.BF16 ? received.rows() : buffer.combineBuffer(received);
            experts.run(buffer.rank(), arrivals(), 0, results.count(), results);
        }

        @Override
        public final void combine() {
            buffer.combine(received, results, out);
        }
    }

    /** Low-latency mode, in which the library casts the tokens and applies the weights. */
    static final class FixedSlots extends BufferRank {
        /** LogFMT rewrites the results, so they need rows of their own. Otherwise this is empty. */
        private final Rows beforeLogFmt;

        private final boolean logFmt;
        private ExpertRows received;

        FixedSlots(EpBuffer buffer, EpShape shape, EpOptions options, Arena arena) {
            super(buffer, shape, options, arena);
            logFmt = options.logFmt();
            beforeLogFmt = Rows.allocate(arena, logFmt ? shape.maxRows() : 0, shape.hidden(), RowFormat.BF16);
        }

        @Override
        public void dispatch() {
            received = buffer.lowLatency().dispatch(x, routing, format);
        }

        @Override
        public Arrivals arrivals() {
            int localExperts = buffer.config().placement().localExperts();
            int[] counts =
                    IntStream.range(0, localExperts).map(received::tokensFor).toArray();
            return new Arrivals(received.rows(), Labels.ofGroups(counts, localExperts));
        }

        @Override
        public void runExperts() {
            results = logFmt
                    ? beforeLogFmt.slice(0, received.count())
                    : buffer.lowLatency().combineBuffer(received);
            experts.run(buffer.rank(), arrivals(), 0, results.count(), results);
        }

        @Override
        public void combine() {
            buffer.lowLatency().combine(received, results, out);
        }
    }
}
