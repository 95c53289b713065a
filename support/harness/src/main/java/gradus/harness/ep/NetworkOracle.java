package gradus.harness.ep;

import gradus.core.ep.Expert;
import gradus.core.matmul.Matrix;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/** One expert's network on one token, in float64, and how far a right answer may be from that. */
final class NetworkOracle {
    /** For float32 sums, as a share of the same sums on magnitudes. The weights' signs are random. */
    private static final double FLOAT32_SUMS = 0x1p-18;

    /** The most by which rounding to BF16 moves a value, as a share of it. */
    private static final double BF16_ROUNDING = 0x1p-8;

    /** Below this an activation may be flushed to zero. */
    private static final double UNDERFLOW = 0x1p-126;

    /** silu is nowhere steeper. */
    private static final double SILU_SLOPE = 1.1;

    /**
     * Errors of random sign add up as the root of their squares. Four times that root is over nine standard deviations
     * of the rounding. Their plain sum would be safe too, but at a width of 768 it is over four times as wide.
     */
    private static final double SPREAD = 4;

    /** The weights that are kept for the next token: 256 MB. A larger layer's are made again. */
    private static final long KEPT_WEIGHTS = 1 << 26;

    /** A vector, and the same sums on magnitudes. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Sums(double[] values, double[] magnitudes) {}

    private final Expert.Network network;
    private final int hidden;
    private final Map<Integer, List<Matrix>> kept = new ConcurrentHashMap<>();

    NetworkOracle(Expert.Network network, int hidden) {
        this.network = network;
        this.hidden = hidden;
    }

    /** The output, and in {@code error} the limit of each channel. */
    float[] output(int expert, float[] token, double[] error) {
        boolean room = (kept.size() + 1.0) * network.matrices() * hidden * network.inner() <= KEPT_WEIGHTS;
        List<Matrix> weights =
                room || kept.containsKey(expert) ? kept.computeIfAbsent(expert, this::weights) : weights(expert);
        double[] x = IntStream.range(0, hidden).mapToDouble(i -> token[i]).toArray();
        Sums up = times(new Sums(x, x), weights.getFirst());
        Matrix down = weights.getLast();
        Sums y = switch (network) {
            case Expert.Ffn _ -> times(relu(up), down);
            case Expert.Swiglu _ -> times(gated(times(new Sums(x, x), weights.get(1)), up, down, error), down);
        };
        float[] output = new float[hidden];
        for (int i = 0; i < hidden; i++) {
            output[i] = (float) y.values[i];
            error[i] += FLOAT32_SUMS * y.magnitudes[i];
        }
        return output;
    }

    private List<Matrix> weights(int expert) {
        Matrix up = network.up(expert, hidden), down = network.down(expert, hidden);
        return network instanceof Expert.Swiglu swiglu
                ? List.of(up, swiglu.gate(expert, hidden), down)
                : List.of(up, down);
    }

    private static Sums relu(Sums up) {
        for (int j = 0; j < up.values.length; j++) {
            up.values[j] = Math.max(up.values[j], 0);
        }
        return up;
    }

    /** The activations. {@code error} gets what their rounding, and the sums behind them, can do to each output. */
    private static Sums gated(Sums gate, Sums up, Matrix down, double[] error) {
        double[] activations = new double[down.rows()], squares = new double[down.cols()];
        float[] weights = down.values();
        for (int j = 0; j < activations.length; j++) {
            double silu = gate.values[j] / (1 + Math.exp(-gate.values[j])), activation = silu * up.values[j];
            double ofSums =
                    SILU_SLOPE * gate.magnitudes[j] * Math.abs(up.values[j]) + Math.abs(silu) * up.magnitudes[j];
            double doubt = BF16_ROUNDING * Math.abs(activation) + FLOAT32_SUMS * ofSums + UNDERFLOW;
            // An activation that BF16 cannot hold is infinite, and so are the outputs.
            activations[j] = Float.isInfinite(Formats.roundToBf16((float) activation))
                    ? activation * Double.POSITIVE_INFINITY
                    : activation;
            for (int i = 0, row = j * squares.length; i < squares.length; i++) {
                double term = doubt * weights[row + i];
                squares[i] += term * term;
            }
        }
        for (int i = 0; i < squares.length; i++) {
            error[i] = SPREAD * Math.sqrt(squares[i]);
        }
        return new Sums(activations, activations);
    }

    private static Sums times(Sums vector, Matrix matrix) {
        double[] values = new double[matrix.cols()], magnitudes = new double[matrix.cols()];
        float[] weights = matrix.values();
        for (int i = 0; i < matrix.rows(); i++) {
            double value = vector.values[i], magnitude = Math.abs(vector.magnitudes[i]);
            for (int j = 0, row = i * values.length; j < values.length; j++) {
                values[j] += value * weights[row + j];
                magnitudes[j] += magnitude * Math.abs(weights[row + j]);
            }
        }
        return new Sums(values, magnitudes);
    }
}
