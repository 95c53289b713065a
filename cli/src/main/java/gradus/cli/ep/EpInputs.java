package gradus.cli.ep;

import static java.util.Objects.requireNonNullElse;

import gradus.cli.options.RankOptions;
import gradus.core.BadInputException;
import gradus.core.Ints;
import gradus.core.Settings;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpOptions.Mode;
import gradus.core.ep.Expert;
import gradus.core.ep.LayerLimits;
import gradus.core.ep.RowFormat;
import gradus.core.ep.inputs.BalancedBatch;
import gradus.core.ep.inputs.BatchSource;
import gradus.core.ep.inputs.Router;
import gradus.core.ep.inputs.SeededBatch;
import gradus.formats.batch.BatchFolder;
import gradus.formats.routing.ReplayedBatch;
import gradus.formats.routing.RoutingLog;
import gradus.ranks.launch.UserLaunch;
import java.nio.file.Path;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The options of {@code ep} and {@code bench ep} that say which layer to run. */
public final class EpInputs {
    private static final int EXPERTS = 64;
    private static final int HIDDEN = 1024;
    private static final int TOP_K = 8;

    /** A command may lower the default for tokens. */
    int mostDefaultTokens = Integer.MAX_VALUE;

    @Parameters(
            arity = "0..1",
            paramLabel = "DIR",
            description = "Read DIR/rank<r>/x.npy, topk_idx.npy and topk_weights.npy. Needs --experts.")
    @Nullable
    Path folder;

    @Option(
            names = "--ranks",
            paramLabel = "R",
            description = "Ranks (default: one for each core, at least 2; or as many as your mpirun started).")
    @Nullable
    Integer ranks;

    @Option(
            names = "--ranks-per-node",
            paramLabel = "P",
            description = "Take two hops: over MPI to a node of P ranks, then through its shared memory.")
    @Nullable
    Integer ranksPerNode;

    @Option(names = "--hidden", paramLabel = "H", description = "Channels in a token (default: 1024).")
    @Nullable
    Integer hidden;

    @Option(
            names = "--top-k",
            paramLabel = "K",
            description = "Experts for each token (default: 8, or all if there are fewer).")
    @Nullable
    Integer topK;

    @Option(
            names = "--experts",
            paramLabel = "E",
            description = "A multiple of the ranks (default: the first from 64 on, or what the log says).")
    @Nullable
    Integer experts;

    @Option(names = "--routing", paramLabel = "NAME", description = "uniform (default), zipf, grouped or hot.")
    @Nullable
    Router routing;

    @Option(
            names = "--trace",
            paramLabel = "FILE",
            description = "Replay a routing log: JSON Lines, or a .npy of expert ids.")
    @Nullable
    Path trace;

    @Option(names = "--layer", paramLabel = "N", description = "The layer of the log to replay (default: its first).")
    @Nullable
    Integer layer;

    @Option(
            names = "--skip",
            paramLabel = "N",
            description = "Leave out the first N routes of the log, such as a warm-up.")
    @Nullable
    Integer skip;

    @Option(
            names = "--spare-experts",
            paramLabel = "N",
            description = "Replicate hot experts in N more places, to even the load.")
    @Nullable
    Integer spareExperts;

    @Option(names = "--mode", paramLabel = "MODE", description = "normal (default) or low-latency.")
    Mode mode = Mode.NORMAL;

    @Option(
            names = "--dtype",
            paramLabel = "TYPE",
            description = "What dispatch sends: bf16 (default), fp8, fp8-rounded or fp8-ue8m0.")
    RowFormat dtype = RowFormat.BF16;

    @Option(names = "--logfmt", description = "Low-latency combine sends LogFMT-10, which is lossy.")
    boolean logFmt;

    @Option(
            names = "--path",
            paramLabel = "PATH",
            description = "How ranks move rows in normal mode: direct (default) or ring.")
    EpOptions.Path path = EpOptions.Path.DIRECT;

    @Option(names = "--expert", paramLabel = "KIND", description = "identity (default), scale, ffn or swiglu.")
    Kind expert = Kind.IDENTITY;

    @Option(names = "--inner", paramLabel = "N", description = "The inner width of ffn and swiglu (default: 32).")
    int inner = 32;

    @Mixin
    RankOptions placement = new RankOptions();

    public enum Kind {
        IDENTITY,
        SCALE,
        FFN,
        SWIGLU
    }

    public Settings settings() {
        return placement.settings();
    }

    public EpOptions options(long seed) {
        Expert kind = switch (expert) {
            case IDENTITY -> new Expert.Identity();
            case SCALE -> new Expert.Scale();
            case FFN -> new Expert.Ffn(inner, seed);
            case SWIGLU -> new Expert.Swiglu(inner, seed);
        };
        EpOptions options = new EpOptions(mode, dtype, path, logFmt, kind, 0);
        return ranksPerNode == null ? options : options.withRanksPerNode(ranksPerNode);
    }

    /** Whether the options or a launcher call for ranks that exchange messages. */
    boolean asksForMpi() {
        return ranksPerNode != null
                || placement.transport != null
                || UserLaunch.ranks().isPresent();
    }

    /** The batch that the options ask for, with so many tokens a rank; null asks for the default. */
    public BatchSource source(@Nullable Integer tokens, long seed) {
        BatchSource source = trace != null ? replayed(trace, tokens, seed) : storedOrSeeded(tokens, seed);
        return spareExperts == null ? source : BalancedBatch.of(source, spareExperts);
    }

    private BatchSource replayed(Path file, @Nullable Integer tokens, long seed) {
        if (Stream.of(folder, topK, routing).anyMatch(Objects::nonNull)) {
            throw new BadInputException("The log " + file
                    + " decides the routing and top-k. Leave out --routing, --top-k and the folder, or --trace.");
        }
        if (experts != null) {
            LayerLimits.within("The expert count", experts, 1, LayerLimits.WIDTH);
        }
        RoutingLog log = RoutingLog.read(file, layer, experts);
        int r = rankCount(log.experts().orElse(0));
        return ReplayedBatch.of(log, r, requireNonNullElse(skip, 0), tokens, requireNonNullElse(hidden, HIDDEN), seed);
    }

    private BatchSource storedOrSeeded(@Nullable Integer tokens, long seed) {
        if (layer != null || skip != null) {
            throw new BadInputException("--layer and --skip choose a part of a routing log. Add --trace FILE.");
        }
        if (folder != null) {
            if (Stream.of(ranks, tokens, hidden, topK, routing).anyMatch(Objects::nonNull)) {
                throw new BadInputException("The files in " + folder + " decide the ranks, tokens, hidden size, top-k"
                        + " and routing. Leave those options out, or the folder.");
            }
            if (experts == null) {
                throw new BadInputException("The files do not say how many experts there are. Add --experts E.");
            }
            return BatchFolder.open(folder, experts);
        }
        int r = rankCount(0);
        int e = experts != null
                ? experts
                : Ints.roundUp(Math.clamp(requireNonNullElse(topK, 0), EXPERTS, LayerLimits.WIDTH), r);
        int k = requireNonNullElse(topK, Math.clamp(e, 1, TOP_K));
        Router router = requireNonNullElse(routing, Router.UNIFORM);
        int t = requireNonNullElse(tokens, defaultTokens(r, Math.max(1, Math.min(k, e / r))));
        return new SeededBatch(r, e, t, requireNonNullElse(hidden, HIDDEN), k, router, seed);
    }

    /**
     * By default about one for each core, but a count that divides these experts and the spare ones; 0 fits any count.
     */
    private int rankCount(int fixedExperts) {
        int step = requireNonNullElse(ranksPerNode, 1), most = Math.max(2, defaultRanks() / step) * step;
        int fitting = IntStream.iterate(most, r -> r > 1, r -> r - step)
                .filter(r -> fixedExperts % r == 0 && requireNonNullElse(spareExperts, 0) % r == 0)
                .findFirst()
                .orElse(most);
        return LayerLimits.within(
                "The rank count", requireNonNullElse(ranks, UserLaunch.ranks().orElse(fitting)), 1, LayerLimits.RANKS);
    }

    public static int defaultRanks() {
        return Math.max(2, Settings.defaults().threads());
    }

    /**
     * Every rank keeps room for the busiest one's rows, which may be everybody's, so memory goes with ranks squared.
     */
    private int defaultTokens(long rankCount, int rowsPerToken) {
        boolean normal = mode == Mode.NORMAL;
        long roomFor = (1 << 17) / (rankCount * rankCount * (normal ? 1 : rowsPerToken));
        return Math.clamp(roomFor, 1, Math.min(mostDefaultTokens, normal ? 1024 : 128));
    }
}
