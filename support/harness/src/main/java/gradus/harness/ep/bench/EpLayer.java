package gradus.harness.ep.bench;

import gradus.core.Words;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpOptions.Mode;
import gradus.core.ep.EpShape;
import gradus.core.ep.RoutingLoad;
import gradus.core.ep.inputs.BatchSource;
import org.jspecify.annotations.Nullable;

/**
 * Which layer was run, as the JSON keys that docs/ep.md explains.
 *
 * @param tokens the most on any rank
 * @param routing a router, or the folder that was read
 */
public record EpLayer(
        int ranks,
        int tokens,
        int hidden,
        int topK,
        int experts,
        String routing,
        String mode,
        String dtype,
        @Nullable String path,
        boolean logFmt,
        String expert,
        long dispatchBytes,
        long combineBytes) {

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

    /** The sizes, in a few words. */
    public String sizes() {
        return ranks + " x " + tokens + " tokens, hidden " + hidden + ", top-" + topK + " of " + experts;
    }
}
