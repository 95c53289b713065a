package gradus.core.ep.inputs;

import gradus.core.Words;
import gradus.core.ep.LayerLimits;
import gradus.core.ep.LayerMemory;
import gradus.core.ep.Placement;
import gradus.core.ep.Routing;
import gradus.core.ep.Rows;
import gradus.core.matmul.SeededMatrix;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * A batch that a seed decides. Its values are uniform in [-1, 1), and cut to BF16 rather than rounded: a single 1 would
 * keep a whole block out of LogFMT.
 *
 * @param tokens on each rank
 */
public record SeededBatch(int ranks, int experts, int tokens, int hidden, int topK, Router router, long seed)
        implements BatchSource {

    public SeededBatch {
        LayerLimits.require(ranks, experts, hidden, topK, tokens);
        Router.requireEnoughExperts(experts, topK);
    }

    @Override
    public String origin() {
        return Words.of(router);
    }

    @Override
    public List<Routing> routings() {
        LayerMemory.requireRoomForBatch((long) ranks * tokens, hidden, topK);
        Placement placement = new Placement(ranks, experts);
        return IntStream.range(0, ranks)
                .mapToObj(rank -> router.route(placement, tokens, topK, seedOf(seed, rank, -1)))
                .toList();
    }

    @Override
    public void fill(int rank, Rows rows) {
        fill(seed, rank, rows);
    }

    /** Writes the tokens that a seed gives a rank. */
    public static void fill(long seed, int rank, Rows rows) {
        int hidden = rows.hidden();
        IntStream.range(0, rows.count()).parallel().forEach(token -> {
            float[] values = new float[hidden];
            new SeededMatrix(1, hidden, SeededMatrix.Fill.UNIFORM, seedOf(seed, rank, token))
                    .copyRow(0, 0, hidden, values, 0);
            for (int i = 0; i < hidden; i++) {
                values[i] = Float.intBitsToFloat(Float.floatToRawIntBits(values[i]) & 0xFFFF0000);
            }
            rows.setRow(token, values, 0);
        });
    }

    private static long seedOf(long seed, int rank, int token) {
        return new SplittableRandom(new SplittableRandom(seed).nextLong() + ((long) rank << 32) + token).nextLong();
    }
}
