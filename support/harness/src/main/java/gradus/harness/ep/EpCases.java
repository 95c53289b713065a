package gradus.harness.ep;

import gradus.core.ep.Batch;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpOptions.Mode;
import gradus.core.ep.Expert;
import gradus.core.ep.Routing;
import gradus.core.ep.RowFormat;
import gradus.core.ep.Rows;
import gradus.core.ep.inputs.Router;
import gradus.core.ep.inputs.SeededBatch;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** The conformance suite's inputs. They come in order of their rank count, so that a variant can keep its ranks. */
public final class EpCases {
    private static final EpOptions DIRECT = EpOptions.defaults().withExpert(new Expert.Scale());
    private static final EpOptions RING = DIRECT.withPath(EpOptions.Path.RING);
    private static final EpOptions LOW = DIRECT.withMode(Mode.LOW_LATENCY);
    private static final EpOptions LOW_FP8 = LOW.withFormat(RowFormat.FP8);
    private static final Expert IDENTITY = new Expert.Identity();
    private static final Expert FFN = new Expert.Ffn(10, 7);
    private static final Expert SWIGLU = new Expert.Swiglu(10, 7);

    /** Zeros, the smallest and largest BF16, FP8's edges, and what is not a number. */
    private static final float[] SPECIAL = {
        0, -0f, 0x1p-133f, -0x1p-126f, 0x1.fep127f, 448, -450, 1e-4f, Float.NaN, Float.NEGATIVE_INFINITY
    };

    /** One batch under one set of options. */
    public record Case(String name, Batch batch, EpOptions options) {}

    private final List<Case> cases = new ArrayList<>();

    private EpCases() {}

    public static List<Case> all() {
        EpCases all = new EpCases();
        all.everyWay("one rank, one channel", seeded(1, 1, 3, 1, 1, Router.UNIFORM));
        all.everyWay("one rank, every expert", seeded(1, 4, 5, 17, 4, Router.UNIFORM));

        all.everyWay("the worked example", example(3, 3, 0, 1, 1, 2, 3, -1, 2, 0, 3, 2, -1, 1));
        all.everyWay("an empty rank", example(3, 0, 0, 1, 1, 2, 3, -1));
        all.everyWay("no tokens", example(0, 0));
        all.everyWay("a rank that receives nothing", example(2, 1, 0, 1, 1, 0, 0, 1));
        all.everyWay("every slot -1", example(2, 1, -1, -1, -1, -1, -1, -1));
        all.everyWay("rings that wrap", seeded(2, 8, 150, 24, 3, Router.ZIPF));
        all.add("a model's hidden size", seeded(2, 16, 2, 7168, 8, Router.UNIFORM), DIRECT, LOW_FP8);
        Batch special = special(seeded(2, 4, SPECIAL.length, 260, 3, Router.UNIFORM));
        all.everyWay("special values", special);
        all.add("special values", special, DIRECT.withExpert(SWIGLU));
        for (RowFormat format : List.of(RowFormat.FP8_ROUNDED, RowFormat.FP8_UE8M0)) {
            all.add("special values", special, DIRECT.withFormat(format), LOW.withFormat(format));
        }

        all.everyWay("one hot expert", seeded(3, 6, 9, 129, 2, Router.HOT));
        Batch small = seeded(3, 6, 4, 1100, 3, Router.UNIFORM);
        EpOptions logFmt = LOW.withLogFmt(true);
        all.add("values below 1", small, DIRECT.withExpert(IDENTITY), logFmt.withExpert(IDENTITY), logFmt);
        all.add("special values on three ranks", special(small), logFmt.withExpert(IDENTITY));
        Batch many = seeded(3, 6, 110, 40, 3, Router.HOT);
        all.add("a network", many, DIRECT.withExpert(FFN), LOW_FP8.withExpert(FFN), logFmt.withExpert(FFN));
        all.add("a gated network", many, DIRECT.withExpert(SWIGLU), LOW_FP8.withExpert(SWIGLU));
        Expert wider = new Expert.Swiglu(131, 7);
        all.add("a wider gated network", ragged(3, 3, 4, 259, 2, 5), RING.withExpert(wider), logFmt.withExpert(wider));
        all.everyWay("ragged ranks", ragged(3, 15, 12, 127, 6, 1));
        all.everyWay("groups of experts", seeded(3, 12, 7, 33, 5, Router.GROUPED));

        Batch four = ragged(4, 12, 9, 260, 5, 4);
        for (int perNode : List.of(1, 2, 4)) {
            all.inNodes(perNode, "four ranks", four, DIRECT, DIRECT.withFormat(RowFormat.FP8), LOW, LOW_FP8);
        }
        Batch wide = seeded(4, 8, 3, 1100, 3, Router.ZIPF);
        all.inNodes(2, "lossy sums", wide, logFmt.withExpert(IDENTITY), DIRECT.withExpert(FFN), logFmt.withExpert(FFN));
        all.inNodes(2, "special values on four ranks", special(wide), DIRECT, LOW_FP8);
        all.inNodes(2, "a node that receives nothing", seeded(4, 4, 2, 3, 1, Router.HOT), DIRECT, LOW);
        all.inNodes(2, "no tokens on four ranks", seeded(4, 4, 0, 3, 1, Router.UNIFORM), DIRECT, LOW);

        all.add("144 ranks", ragged(144, 288, 2, 8, 8, 2), DIRECT, LOW_FP8);
        all.inNodes(8, "144 ranks", ragged(144, 288, 2, 8, 8, 2), DIRECT);
        all.add("160 ranks", ragged(160, 160, 2, 8, 8, 3), RING, LOW);
        all.inNodes(8, "160 ranks", ragged(160, 160, 2, 8, 8, 3), DIRECT.withFormat(RowFormat.FP8));
        return List.copyOf(all.cases);
    }

    /** Ranks with any token count up to a limit, with slots that name no expert, and weights of either sign. */
    public static Batch ragged(int ranks, int experts, int mostTokens, int hidden, int topK, long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        Router router = List.of(Router.values()).get(random.nextInt(Router.values().length));
        Batch whole = new SeededBatch(ranks, experts, mostTokens, hidden, topK, router, seed).load(Arena.ofAuto());
        List<Rows> tokens = new ArrayList<>();
        List<Routing> routings = new ArrayList<>();
        for (int rank = 0; rank < ranks; rank++) {
            tokens.add(whole.tokens().get(rank).slice(0, random.nextInt(mostTokens + 1)));
            int[] ids = Arrays.copyOf(
                    whole.routings().get(rank).experts(), tokens.getLast().count() * topK);
            float[] weights = new float[ids.length];
            for (int i = 0; i < ids.length; i++) {
                ids[i] = random.nextInt(5) == 0 ? Routing.NONE : ids[i];
                weights[i] = random.nextFloat(-2, 2);
            }
            routings.add(Routing.of(topK, ids, weights));
        }
        return new Batch(experts, tokens, routings);
    }

    private void everyWay(String name, Batch batch) {
        add(name, batch, DIRECT, RING, RING.withFormat(RowFormat.FP8), LOW, LOW_FP8);
    }

    private void inNodes(int ranksPerNode, String name, Batch batch, EpOptions... ways) {
        Stream.of(ways).forEach(options -> add(name, batch, options.withRanksPerNode(ranksPerNode)));
    }

    private void add(String name, Batch batch, EpOptions... ways) {
        for (EpOptions options : ways) {
            cases.add(new Case(name + " (" + options + ")", batch, options));
        }
    }

    private static Batch seeded(int ranks, int experts, int tokens, int hidden, int topK, Router router) {
        return new SeededBatch(ranks, experts, tokens, hidden, topK, router, hidden).load(Arena.ofAuto());
    }

    /** Two ranks with so many tokens, four experts and top-2. The tokens are 4, 8, 12 and so on, in both channels. */
    private static Batch example(int onRank0, int onRank1, int... ids) {
        float[] weights = {.5f, .5f, .25f, .75f, 1, .5f, .5f, .25f, .75f, .25f, .5f, 1};
        float[] values = {4, 4, 8, 8, 12, 12, 16, 16, 20, 20, 24, 24};
        int middle = 2 * onRank0, end = middle + 2 * onRank1;
        return new Batch(
                4,
                List.of(Rows.of(2, Arrays.copyOf(values, middle)), Rows.of(2, Arrays.copyOfRange(values, middle, end))),
                List.of(
                        Routing.of(2, Arrays.copyOf(ids, middle), Arrays.copyOf(weights, middle)),
                        Routing.of(2, Arrays.copyOfRange(ids, middle, end), Arrays.copyOfRange(weights, middle, end))));
    }

    /**
     * A copy in which each token has one special value: alone in its first group, and in every other channel of the
     * next.
     */
    private static Batch special(Batch plain) {
        List<Rows> tokens = plain.tokens().stream()
                .map(x -> Rows.of(x.hidden(), x.toFloats()))
                .toList();
        int next = 0;
        for (Rows x : tokens) {
            for (int token = 0; token < x.count(); token++) {
                float value = SPECIAL[next++ % SPECIAL.length];
                x.set(token, 100, value);
                for (int channel = Formats.GROUP; channel < 2 * Formats.GROUP; channel++) {
                    x.set(token, channel, channel % 2 == 0 ? value : 0);
                }
            }
        }
        return new Batch(plain.experts(), tokens, plain.routings());
    }
}
