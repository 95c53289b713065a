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

        /** How many matrices an expert has. Each has {@code hidden} times {@code inner} weights. */
        int matrices();

        /** Of {@code hidden} rows by {@code inner}. */
        Matrix up(int expert, int hidden);

        /** Of {@code inner} rows by {@code hidden}. */
        Matrix down(int expert, int hidden);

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

        @Override
        public int matrices() {
            return 2;
        }

        @Override
        public Matrix up(int expert, int hidden) {
            return weights(hidden, inner, seed, 2L * expert);
        }

        @Override
        public Matrix down(int expert, int hidden) {
            return weights(inner, hidden, seed, 2L * expert + 1);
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

        @Override
        public int matrices() {
            return 3;
        }

        /** Shaped like {@link #up}. */
        public Matrix gate(int expert, int hidden) {
            return inBf16(weights(hidden, inner, seed, 3L * expert));
        }

        @Override
        public Matrix up(int expert, int hidden) {
            return inBf16(weights(hidden, inner, seed, 3L * expert + 1));
        }

        @Override
        public Matrix down(int expert, int hidden) {
            return inBf16(weights(inner, hidden, seed, 3L * expert + 2));
        }

        private static Matrix inBf16(Matrix matrix) {
            float[] weights = matrix.values();
            for (int i = 0; i < weights.length; i++) {
                weights[i] = Bf16.decode(Bf16.encode(weights[i]));
            }
            return matrix;
        }
    }

    private static Matrix weights(int rows, int cols, long seed, long number) {
        LayerLimits.within("The weights in one layer of an expert", (long) rows * cols, 1, LayerLimits.ARRAY);
        SeededMatrix uniform = new SeededMatrix(rows, cols, SeededMatrix.Fill.UNIFORM, seed + ((number + 1) << 32));
        float[] weights = new float[rows * cols];
        float scale = (float) (1 / Math.sqrt(rows));
        for (int row = 0; row < rows; row++) {
            for (int col = 0; col < cols; col++) {
                weights[row * cols + col] = scale * uniform.get(row, col);
            }
        }
        return new Matrix(rows, cols, weights);
    }
}
