package gradus.harness.ep;

import gradus.core.ep.Batch;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpOptions.Mode;
import gradus.core.ep.Expert;
import gradus.core.ep.Routing;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A token's output, worked out from the token and its routing alone: no buffer, no row order and no rung's code. */
final class Oracle {
    /** BF16 rounds to within 2^-8, and an output is rounded up to three times; the fourth share is for the checker. */
    private static final double ROUNDINGS = 0x1p-6;

    /** Below BF16's smallest normal value, rounding is no longer relative. */
    private static final double UNDERFLOW = 0x1p-126;

    private static final double LOG_OCTAVES = 32;
    private static final double LOG_STEPS = 510;

    /** Some channels of an output. With no {@code tolerance} the bits must match. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Expected(float[] values, double @Nullable [] tolerance) {}

    private final Batch batch;
    private final EpOptions options;
    private final @Nullable NetworkOracle network;

    Oracle(Batch batch, EpOptions options) {
        this.batch = batch;
        this.options = options;
        network = options.expert() instanceof Expert.Network layers ? new NetworkOracle(layers, batch.hidden()) : null;
    }

    /** Some channels of a token as they arrive. */
    float[] sent(int source, int token, int first, int count) {
        return Formats.throughFormat(Formats.read(batch.tokens().get(source), token, first, count), options.format());
    }

    Expected combined(int source, int token, int first, int count) {
        float[] x = round(sent(source, token, first, count));
        Routing routing = batch.routings().get(source);
        int localExperts = batch.experts() / batch.ranks();
        double[] tolerance = new double[count];
        boolean exact = network == null && !options.logFmt();
        boolean twoHops = options.ranksPerNode().isPresent();
        // A node's sum is rounded too, after which the last rounding may fall the other way.
        double roundings = (exact ? 0 : ROUNDINGS) + (twoHops ? ROUNDINGS : 0);
        Map<Integer, NodeSum> nodeSums = new TreeMap<>();

        // The slots that are summed and rounded together: each rank's, ranks ascending; in low-latency mode, all.
        Map<Integer, float[]> partialSums = new TreeMap<>();
        for (int slot = 0; slot < routing.topK(); slot++) {
            int expert = routing.expert(token, slot);
            if (expert < 0) {
                continue;
            }
            int rank = options.mode() == Mode.NORMAL ? expert / localExperts : 0;
            float weight = routing.weight(token, slot);
            double[] error = new double[count];
            float[] y = round(output(batch.logicalExpert(expert), x, error)),
                    sum = partialSums.computeIfAbsent(rank, _ -> new float[count]);
            if (options.logFmt() && twoHops) {
                int node = expert / localExperts / options.ranksPerNode().getAsInt();
                nodeSums.computeIfAbsent(node, _ -> new NodeSum(count)).add(weight, y, error);
            } else if (options.logFmt()) {
                addLogFmtError(y, error);
            }
            for (int i = 0; i < count; i++) {
                sum[i] = Math.fma(weight, y[i], sum[i]);
            }
            for (int i = 0; roundings > 0 && i < count; i++) {
                tolerance[i] += Math.abs(weight) * (error[i] + roundings * Math.abs(y[i]) + UNDERFLOW) + UNDERFLOW;
            }
        }
        nodeSums.values().forEach(sum -> sum.addLogFmtErrorTo(tolerance));
        if (options.mode() == Mode.LOW_LATENCY) {
            return new Expected(
                    round(partialSums.getOrDefault(0, new float[count])), roundings == 0 ? null : tolerance);
        }
        float[] total = new float[count];
        for (float[] sum : partialSums.values()) {
            for (int i = 0; i < count; i++) {
                total[i] += Formats.roundToBf16(sum[i]);
            }
        }
        return new Expected(round(total), roundings == 0 ? null : tolerance);
    }

    /** An expert's output, and in {@code error} how far a right one may be from it. */
    private float[] output(int expert, float[] x, double[] error) {
        if (network != null) {
            return network.output(expert, x, error);
        }
        float factor = options.expert() instanceof Expert.Scale ? expert + 1 : 1;
        float[] y = new float[x.length];
        for (int i = 0; i < y.length; i++) {
            y[i] = factor * x[i];
        }
        return y;
    }

    /** On two hops LogFMT carries a node's weighted sum, and not each expert's output. */
    private static final class NodeSum {
        private final float[] sum;
        private final double[] doubt;

        NodeSum(int count) {
            sum = new float[count];
            doubt = new double[count];
        }

        void add(float weight, float[] y, double[] error) {
            for (int i = 0; i < sum.length; i++) {
                sum[i] = Math.fma(weight, y[i], sum[i]);
                // An output that is not exact may also have been rounded the other way.
                doubt[i] += error[i] == 0 ? 0 : Math.abs(weight) * (error[i] + ROUNDINGS * Math.abs(y[i]));
            }
        }

        void addLogFmtErrorTo(double[] tolerance) {
            double[] error = doubt.clone();
            addLogFmtError(round(sum), error);
            Arrays.setAll(tolerance, i -> tolerance[i] + error[i] - doubt[i]);
        }
    }

    /** Half a step to the nearest point of the group's grid, and one step more for an approximate logarithm. */
    private static void addLogFmtError(float[] y, double[] error) {
        for (int first = 0; first < y.length; first += Formats.GROUP) {
            int end = Math.min(first + Formats.GROUP, y.length);
            double largest = 0, smallest = Double.POSITIVE_INFINITY;
            for (int i = first; i < end; i++) {
                if (!Float.isNaN(y[i])) {
                    largest = Math.max(largest, Math.abs(y[i]));
                    smallest = Math.min(smallest, Math.max(0, Math.abs(y[i]) - error[i]));
                }
            }
            if (largest > 0 && largest <= 1) { // A group with more is sent as it is.
                double floor = largest * Math.pow(2, -LOG_OCTAVES);
                double share = Math.pow(largest / Math.max(smallest, floor), 1.5 / LOG_STEPS) - 1;
                for (int i = first; i < end; i++) {
                    error[i] += share * Math.abs(y[i]) + floor;
                }
            }
        }
    }

    private static float[] round(float[] values) {
        for (int i = 0; i < values.length; i++) {
            values[i] = Formats.roundToBf16(values[i]);
        }
        return values;
    }
}
