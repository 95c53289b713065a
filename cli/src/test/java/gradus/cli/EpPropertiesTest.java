package gradus.cli;

import gradus.core.Settings;
import gradus.core.ep.Batch;
import gradus.core.ep.Ep;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpOptions.Mode;
import gradus.core.ep.Expert;
import gradus.core.ep.RowFormat;
import gradus.harness.ep.EpCases;
import gradus.harness.ep.EpConformance;
import java.util.List;
import java.util.SplittableRandom;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

/** Every rung whose ranks share this JVM, on layers of any shape. */
class EpPropertiesTest {
    private static final List<String> RUNGS = List.of("sequential", "simd", "threads", "forkjoin");

    @Property(tries = 25, seed = "5")
    void anyLayerGivesTheOraclesResult(
            @ForAll @IntRange(min = 1, max = 12) int ranks,
            @ForAll @IntRange(min = 1, max = 4) int localExperts,
            @ForAll @IntRange(max = 8) int tokens,
            @ForAll @IntRange(min = 1, max = 300) int hidden,
            @ForAll Mode mode,
            @ForAll long seed) {
        check(ranks, localExperts, tokens, hidden, mode, seed);
    }

    @Property(tries = 1, seed = "144")
    void soDo144Ranks(@ForAll long seed) {
        check(144, 2, 2, 5, Mode.LOW_LATENCY, seed);
    }

    @Property(tries = 1, seed = "160")
    void soDo160Ranks(@ForAll long seed) {
        check(160, 1, 3, 5, Mode.NORMAL, seed);
    }

    private static void check(int ranks, int localExperts, int tokens, int hidden, Mode mode, long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        int experts = ranks * localExperts;
        Batch batch = EpCases.ragged(ranks, experts, tokens, hidden, 1 + random.nextInt(Math.min(experts, 9)), seed);
        EpOptions options = EpOptions.defaults()
                .withMode(mode)
                .withFormat(any(random, RowFormat.values()))
                .withPath(any(random, EpOptions.Path.values()))
                .withLogFmt(mode == Mode.LOW_LATENCY && random.nextInt(3) == 0)
                .withExpert(any(random, new Expert[] {
                    new Expert.Identity(), new Expert.Scale(), new Expert.Ffn(3, seed), new Expert.Swiglu(5, seed)
                }));
        RUNGS.forEach(name -> EpConformance.check(Ep.variant(name), batch, options, Settings.defaults()));
    }

    private static <T> T any(SplittableRandom random, T[] choices) {
        return choices[random.nextInt(choices.length)];
    }
}
