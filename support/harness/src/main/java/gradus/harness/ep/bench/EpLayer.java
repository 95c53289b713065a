package gradus.harness.ep.bench;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonInclude.Include;
import gradus.core.Words;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpOptions.Mode;
import gradus.core.ep.EpShape;
import gradus.core.ep.Expert;
import gradus.core.ep.RoutingLoad;
import gradus.core.ep.inputs.BatchSource;
import gradus.harness.results.Positive;
import gradus.harness.results.Problem;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which layer was run, as the JSON keys that docs/reference/ep-command.md explains.
 *
 * @param tokens the most on any rank
 * @param experts the model's, without the spare ones
 * @param routing a router, or the folder or log that was read
 * @param spareExperts null unless the experts were placed to balance the load
 * @param inner the width of experts that are networks
 * @param expertFlops their multiplications and additions, for all the tokens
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
        @JsonInclude(Include.NON_NULL) @Positive @Nullable Integer inner,
        @JsonInclude(Include.NON_NULL) @Nullable Double expertFlops,
        long dispatchBytes,
        long combineBytes,
        @JsonInclude(Include.NON_NULL) @Nullable Integer spareExperts,
        @JsonInclude(Include.NON_EMPTY) List<String> routingNotes)
        implements Problem {

    public static EpLayer of(BatchSource source, RoutingLoad traffic, EpOptions options) {
        EpShape shape = traffic.shape(options.mode());
        int experts = traffic.tokensPerExpert().length;
        Balance balance = Balance.of(source);
        Expert.Network network = options.expert() instanceof Expert.Network layers ? layers : null;
        return new EpLayer(
                shape.ranks(),
                shape.maxTokens(),
                shape.hidden(),
                shape.topK(),
                experts,
                source.origin(),
                Words.of(options.mode()),
                Words.of(options.format()),
                options.mode() == Mode.NORMAL ? Words.of(options.path()) : null,
                options.logFmt(),
                options.expert().name(),
                network == null ? null : network.inner(),
                network == null ? null : traffic.rows(Mode.LOW_LATENCY) * network.flops(shape.hidden()),
                traffic.dispatchBytes(options),
                traffic.combineBytes(options),
                balance == null ? null : shape.experts() - experts,
                Stream.concat(
                                source.notes().stream(),
                                Stream.ofNullable(balance).map(Balance::describe))
                        .toList());
    }

    /** The rate of a layer that takes so long; absent unless its experts are networks. */
    public @Nullable Double tflops(double layerSeconds) {
        return expertFlops == null ? null : expertFlops / layerSeconds / 1e12;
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
                + expert + " experts" + (inner == null ? "" : " of width " + inner) + ", routing: " + routing
                + (spareExperts == null ? "" : ", balanced with " + spareExperts + " spare experts");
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
