package gradus.core.ep;

import gradus.core.matmul.Matrix;
import gradus.core.matmul.SeededMatrix;
import java.io.Serializable;
import java.util.Locale;

/** What each expert computes from a token. It is only a description, so that a variant can run it wherever it likes. */
public sealed interface Expert extends Serializable {

    /** What the command line calls it. */
    default String name() {
        return getClass().getSimpleName().toLowerCase(Locale.ROOT);
    }

    /** The token itself. */
    record Identity() implements Expert {}

    /** The token times the expert's global id plus 1, which shows in the result where a token has been. */
    record Scale() implements Expert {}

    /**
     * Two layers of matrix products. A matrix's weights are uniform in [-1, 1) over the root of its row count, and any
     * rank can make any expert's by itself.
     */
    sealed interface Network extends Expert {

        /** The width between the layers. */
        int inner();

        long seed();

        /** How many matrices an expert has. Each has {@code hidden} times {@code inner} weights. */
        default int matrices() {
            return this instanceof Swiglu ? 3 : 2;
        }

        /** Of {@code hidden} rows by {@code inner}. */
        default Matrix up(int expert, int hidden) {
            return weights(this, expert, matrices() - 2, hidden, inner());
        }

        /** Of {@code inner} rows by {@code hidden}. */
        default Matrix down(int expert, int hidden) {
            return weights(this, expert, matrices() - 1, inner(), hidden);
        }

        /** The multiplications and additions of its products, for one token. */
        default double flops(int hidden) {
            return 2.0 * matrices() * hidden * inner();
        }
    }

    /** relu(x·up)·down, in float32. */
    record Ffn(int inner, long seed) implements Network {
        public Ffn {
            LayerLimits.within("The network's inner width", inner, 1, LayerLimits.WIDTH);
        }
    }

    /**
     * (silu(x·gate) ⊙ x·up)·down, as real models have it. silu(g) is g / (1 + exp(-g)), and ⊙ multiplies channel by
     * channel. The weights are BF16 values, every sum is float32, and the activations are rounded to BF16.
     */
    record Swiglu(int inner, long seed) implements Network {
        public Swiglu {
            LayerLimits.within("The network's inner width", inner, 1, LayerLimits.WIDTH);
        }

        /** Shaped like {@link #up}. */
        public Matrix gate(int expert, int hidden) {
            return weights(this, expert, 0, hidden, inner);
        }
    }

    /** One of an expert's matrices, which are numbered in the order gate, up, down. */
    private static Matrix weights(Network network, int expert, int matrix, int rows, int cols) {
        LayerLimits.within("The weights in one layer of an expert", (long) rows * cols, 1, LayerLimits.ARRAY);
        long number = (long) network.matrices() * expert + matrix;
        var uniform =
                new SeededMatrix(1, rows * cols, SeededMatrix.Fill.UNIFORM, network.seed() + ((number + 1) << 32));
        float[] weights = new float[rows * cols];
        float scale = (float) (1 / Math.sqrt(rows));
        for (int i = 0; i < weights.length; i++) {
            float weight = scale * uniform.get(0, i);
            weights[i] = network instanceof Swiglu ? Bf16.decode(Bf16.encode(weight)) : weight;
        }
        return new Matrix(rows, cols, weights);
    }
}
