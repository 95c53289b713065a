package gradus.harness.ep.bench;

import gradus.core.Words;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpOptions.Mode;
import gradus.core.ep.EpShape;
import gradus.core.ep.RoutingLoad;
import gradus.core.ep.inputs.BatchSource;
import gradus.harness.results.Positive;
import gradus.harness.results.Problem;
import org.jspecify.annotations.Nullable;

/**
 * Which layer was run, as the JSON keys that docs/ep.md explains.
 *
 * @param tokens the most on any rank
 * @param routing a router, or the folder that was read
 */
public record EpLayer(
        @Positive int ranks,
        int tokens,
        @Positive int hidden,
        @Positive int topK,
        @Positive int experts,
        String routing,
        String mode,
        String dtype,
        @Nullable String path,
        boolean logFmt,
        String expert,
        long dispatchBytes,
        long combineBytes)
        implements Problem {

    public static EpLayer of(BatchSource source, RoutingLoad traffic, EpOptions options) {
        EpShape shape = traffic.shape(options.mode());
        return new EpLayer(
                shape.ranks(),
                shape.maxTokens(),
                shape.hidden(),
                shape.topK(),
                shape.experts(),
                source.origin(),
                Words.of(options.mode()),
                Words.of(options.format()),
                options.mode() == Mode.NORMAL ? Words.of(options.path()) : null,
                options.logFmt(),
                options.expert().name(),
                traffic.dispatchBytes(options),
                traffic.combineBytes(options));
    }

    @Override
    public double size() {
        return tokens;
    }

    /** Billions of bytes read and written. */
    @Override
    public double work() {
        return ((double) dispatchBytes + combineBytes) / 1e9;
    }

    @Override
    public String unit() {
        return "GB/s";
    }

    @Override
    public String options() {
        return mode + ", " + dtype + (path == null ? "" : ", " + path + " path") + (logFmt ? ", LogFMT" : "") + ", "
                + expert + " experts, routing: " + routing;
    }

    @Override
    public boolean hasRanks() {
        return true;
    }

    @Override
    public String sizes() {
        return ranks + " x " + tokens + " tokens, hidden " + hidden + ", top-" + topK + " of " + experts;
    }
}
