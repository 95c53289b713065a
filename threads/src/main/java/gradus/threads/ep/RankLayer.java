package gradus.threads.ep;

import static java.util.Objects.requireNonNull;

import gradus.core.Settings;
import gradus.core.ep.Arrivals;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpOptions.Mode;
import gradus.core.ep.EpShape;
import gradus.core.ep.LayerMemory;
import gradus.core.ep.Routing;
import gradus.core.ep.RowFormat;
import gradus.core.ep.RowKernels;
import gradus.core.ep.Rows;
import gradus.core.ep.layer.Experts;
import gradus.core.ep.layer.Step;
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
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * What one rank does in a layer, in the calls of gradus-ep-comm. It sees only its own tokens and its own buffer, so it
 * does not know whether its peers are threads or processes.
 */
public final class RankLayer {
    private final EpBuffer buffer;
    private final EpOptions options;
    private final boolean lowLatency;
    private final RowKernels kernels = new VectorRowKernels();
    private final Experts experts;

    /** For normal mode's FP8 tokens, or for results on their way into LogFMT; otherwise empty. */
    private final Rows staging;

    private @Nullable Received received;
    private @Nullable ExpertRows expertRows;
    private @Nullable Rows results;

    public RankLayer(EpBuffer buffer, EpShape shape, EpOptions options, Arena arena) {
        RowWarmUp.before(shape, options);
        this.buffer = buffer;
        this.options = options;
        lowLatency = options.mode() == Mode.LOW_LATENCY;
        experts = new Experts(shape, options, kernels, new SimdPacked(), arena);
        RowFormat format = lowLatency ? RowFormat.BF16 : options.format();
        staging = Rows.allocate(arena, stagingRows(shape, options), shape.hidden(), format);
    }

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

    /** For all ranks: the shared memory, and the rows that each keeps to itself. */
    public static long memoryBytes(EpShape shape, EpOptions options, Settings settings) {
        boolean direct = options.mode() == Mode.NORMAL && options.path() == EpOptions.Path.DIRECT;
        long rows =
                (direct ? 0 : 2L * shape.maxRows()) + stagingRows(shape, options) + Experts.scratchRows(shape, options);
        double shared = config(shape, options, settings.timeout()).sizeHint();
        return (long) (shape.ranks() * (shared + LayerMemory.rowBytes(rows, shape.hidden())));
    }

    public void take(Step step, Rows x, Routing routing, Rows out) {
        switch (step) {
            case DISPATCH -> dispatch(x, routing);
            case EXPERTS -> runExperts();
            case COMBINE -> combine(out);
        }
    }

    public Arrivals arrivals() {
        if (!lowLatency) {
            return new Arrivals(requireNonNull(received).rows(), received.routing());
        }
        ExpertRows rows = requireNonNull(expertRows);
        int[] ids = new int[rows.count()];
        for (int local = 0; local < buffer.config().placement().localExperts(); local++) {
            Arrays.fill(ids, rows.firstRowOf(local), rows.firstRowOf(local) + rows.tokensFor(local), local);
        }
        float[] ones = new float[ids.length];
        Arrays.fill(ones, 1);
        return new Arrivals(rows.rows(), Routing.of(1, ids, ones));
    }

    private void dispatch(Rows x, Routing routing) {
        if (lowLatency) {
            expertRows = buffer.lowLatency().dispatch(x, routing, options.format());
        } else if (options.format() == RowFormat.BF16) {
            received = buffer.dispatch(x, routing);
        } else {
            Rows cast = staging.slice(0, x.count());
            kernels.cast(x, cast);
            received = buffer.dispatch(cast, routing);
        }
    }

    /** The experts write where combine will read, so that it has nothing to copy first. */
    private void runExperts() {
        Arrivals arrivals = arrivals();
        int count = arrivals.rows().count();
        if (options.logFmt()) {
            results = staging.slice(0, count);
        } else if (lowLatency) {
            results = buffer.lowLatency().combineBuffer(requireNonNull(expertRows));
        } else {
            results = options.format() == RowFormat.BF16
                    ? arrivals.rows()
                    : buffer.combineBuffer(requireNonNull(received));
        }
        experts.run(buffer.rank(), arrivals, 0, count, results);
    }

    private void combine(Rows out) {
        if (lowLatency) {
            buffer.lowLatency().combine(requireNonNull(expertRows), requireNonNull(results), out);
        } else {
            buffer.combine(requireNonNull(received), requireNonNull(results), out);
        }
    }

    private static int stagingRows(EpShape shape, EpOptions options) {
        boolean castsFirst = options.mode() == Mode.NORMAL && options.format() != RowFormat.BF16;
        return options.logFmt() ? shape.maxRows() : castsFirst ? shape.maxTokens() : 0;
    }
}
