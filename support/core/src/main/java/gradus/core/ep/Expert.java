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
     * A two-layer network, relu(x·up)·down, in float32. Its weights are uniform in [-1, 1) over the root of their row
     * count, and any rank can make any expert's by itself.
     *
     * @param inner the width between the layers
     */
    record Ffn(int inner, long seed) implements Expert {
        public Ffn {
            LayerLimits.within("The network's inner width", inner, 1, LayerLimits.WIDTH);
        }

        /** The first layer, of {@code hidden} rows by {@code inner}. */
        public Matrix up(int expert, int hidden) {
            return layer(hidden, inner, 2L * expert);
        }

        /** The second layer, of {@code inner} rows by {@code hidden}. */
        public Matrix down(int expert, int hidden) {
            return layer(inner, hidden, 2L * expert + 1);
        }

        private Matrix layer(int rows, int cols, long number) {
            SeededMatrix uniform = new SeededMatrix(rows, cols, SeededMatrix.Fill.UNIFORM, seed + ((number + 1) << 32));
            float[] weights = new float[rows * cols];
            float scale = (float) (1 / Math.sqrt(rows));
            for (int i = 0; i < weights.length; i++) {
                weights[i] = scale * uniform.get(i / cols, i % cols);
            }
            return new Matrix(rows, cols, weights);
        }
    }
}
