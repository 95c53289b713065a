package gradus.core.ep.inputs;

import gradus.core.BadInputException;
import gradus.core.ep.Placement;
import gradus.core.ep.Routing;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** Seeded stand-ins for a model's gate. A token's experts all differ, and its weights are positive and sum to 1. */
public enum Router {
    /** Every expert is as likely as any other. */
    UNIFORM,
    /** Expert e is chosen in proportion to 1 / (e + 1), so the first ranks are the busiest. */
    ZIPF,
    /** A token first picks a few ranks and then its experts among theirs, which bounds its trips. */
    GROUPED,
    /** Every token names expert 0, and the rest at random. */
    HOT;

    private static final int MOST_GROUPS = 4;

    public Routing route(Placement placement, int tokens, int topK, long seed) {
        requireEnoughExperts(placement.experts(), topK);
        SplittableRandom random = new SplittableRandom(seed);
        int local = placement.localExperts();
        int groups = Math.max(Math.ceilDiv(topK, local), Math.min(MOST_GROUPS, Math.ceilDiv(placement.ranks(), 2)));
        int[] ranks = IntStream.range(0, placement.ranks()).toArray();
        double[] harmonic = new double[this == ZIPF ? placement.experts() : 0];
        Arrays.setAll(harmonic, i -> (i == 0 ? 0 : harmonic[i - 1]) + 1.0 / (i + 1));
        int[] namedUpTo = new int[placement.experts()];
        int[] ids = new int[tokens * topK];
        for (int token = 0; token < tokens; token++) {
            if (this == GROUPED) {
                drawToFront(ranks, groups, random);
            }
            for (int slot = 0; slot < topK; ) {
                int expert = switch (this) {
                    case UNIFORM -> random.nextInt(placement.experts());
                    case ZIPF -> firstAbove(harmonic, random.nextDouble(harmonic[harmonic.length - 1]));
                    case GROUPED -> placement.globalId(ranks[random.nextInt(groups)], random.nextInt(local));
                    case HOT -> slot == 0 ? 0 : random.nextInt(placement.experts());
                };
                if (namedUpTo[expert] <= token) {
                    namedUpTo[expert] = token + 1;
                    ids[token * topK + slot++] = expert;
                }
            }
        }
        return Routing.of(topK, ids, weights(tokens, topK, random));
    }

    static void requireEnoughExperts(int experts, int topK) {
        if (topK > experts) {
            throw new BadInputException("A token cannot choose " + topK + " different experts among " + experts
                    + ". Lower top-k, or use more experts.");
        }
    }

    private static float[] weights(int tokens, int topK, SplittableRandom random) {
        float[] weights = new float[tokens * topK];
        for (int first = 0; first < weights.length; first += topK) {
            float sum = 0;
            for (int i = first; i < first + topK; i++) {
                weights[i] = random.nextFloat(0.25f, 1);
                sum += weights[i];
            }
            for (int i = first; i < first + topK; i++) {
                weights[i] /= sum;
            }
        }
        return weights;
    }

    /** The first steps of a Fisher-Yates shuffle. */
    private static void drawToFront(int[] values, int count, SplittableRandom random) {
        for (int i = 0; i < count; i++) {
            int other = random.nextInt(i, values.length), drawn = values[other];
            values[other] = values[i];
            values[i] = drawn;
        }
    }

    private static int firstAbove(double[] ascending, double value) {
        return Math.abs(Arrays.binarySearch(ascending, value) + 1);
    }
}
