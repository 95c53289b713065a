package gradus.epcomm;

import gradus.core.ep.RowFormat;
import java.util.SplittableRandom;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PropertiesTest {

    @Property(tries = 80, seed = "5", shrinking = ShrinkingMode.OFF)
    void anyShapeMatchesTheDenseDefinition(
            @ForAll @IntRange(min = 1, max = 9) int ranks,
            @ForAll @IntRange(min = 1, max = 300) int hidden,
            @ForAll @IntRange(max = 24) int tokens,
            @ForAll DataPath path,
            @ForAll long seed) {
        check(ranks, hidden, tokens, path, seed);
    }

    @Property(tries = 6, seed = "6", shrinking = ShrinkingMode.OFF)
    void anyRankCountDoes(@ForAll DataPath path, @ForAll long seed) {
        check(new SplittableRandom(seed).nextInt(10, 161), 3, 3, path, seed);
    }

    @ParameterizedTest
    @CsvSource({"1, DIRECT", "1, RING", "144, DIRECT", "144, RING", "160, DIRECT", "160, RING"})
    void theSmallestAndLargestGroupsDo(int ranks, DataPath path) {
        check(ranks, 5, 4, path, ranks + path.name().length());
    }

    /** Rows of 80 KB make blocks of five, so runs end at blocks' ends and in between. */
    @Test
    void streamingStoresDoAcrossManyBlocks() {
        EpConfig.Builder builder =
                Base.config().hidden(40_001).maxTokens(13).lowLatencyTokens(13).alwaysStreaming();
        Batch batch = new Batch(builder.build(), RowFormat.BF16, 3);
        Base.run(builder, buffer -> {
            batch.checkNormal(buffer, true, () -> {});
            batch.checkLowLatency(buffer, true, () -> {});
        });
    }

    private static void check(int ranks, int hidden, int tokens, DataPath path, long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        int chunk = random.nextInt(1, 4);
        EpConfig.Builder builder = Base.config()
                .ranks(ranks)
                .experts(ranks * random.nextInt(1, 4))
                .hidden(hidden)
                .topK(random.nextInt(1, 10))
                .maxTokens(tokens)
                .lowLatencyTokens(tokens)
                .expanded(random.nextBoolean())
                .expertAlignment(random.nextInt(1, 5))
                .path(path)
                .ring(2 * chunk + random.nextInt(2), chunk)
                .counterStride(8 << random.nextInt(5));
        Batch batch = new Batch(builder.build(), Batch.FORMATS.get(random.nextInt(4)), seed);
        boolean zeroCopy = random.nextBoolean();
        Base.run(random.nextBoolean() ? builder.alwaysStreaming() : builder, buffer -> {
            batch.checkNormal(buffer, zeroCopy, () -> {});
            batch.checkLowLatency(buffer, zeroCopy, () -> {});
        });
    }
}
