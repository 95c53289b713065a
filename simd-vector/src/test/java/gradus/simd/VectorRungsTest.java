package gradus.simd;

import static org.assertj.core.api.Assertions.assertThat;

import gradus.core.Settings;
import gradus.core.matmul.Matmul;
import gradus.core.matmul.MatmulJob;
import gradus.core.matmul.Matrix;
import gradus.core.matmul.Shape;
import gradus.harness.matmul.Conformance;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class VectorRungsTest {

    @ParameterizedTest
    @ValueSource(strings = {"simd", "simd-packed"})
    void conforms(String name) {
        Conformance.assertPasses(Matmul.variant(name), Settings.defaults());
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11})
    void aTileWithTooFewRowsAddsEachTermOnce(int m) {
        int n = 70, k = 300; // Whole tiles and last columns on any vector width, and several panels of the depth.
        Random random = new Random(m);
        Matrix a = Matrix.allocate("A", m, k).fill((_, _) -> random.nextInt(-9, 10));
        Matrix b = Matrix.allocate("B", k, n).fill((_, _) -> random.nextInt(-9, 10));

        assertThat(product("simd", a, b)).containsExactly(product("simd-packed", a, b));
    }

    private static float[] product(String variant, Matrix a, Matrix b) {
        float[] c = new float[a.rows() * b.cols()];
        try (MatmulJob job = Matmul.prepare(variant, new Shape(a.rows(), b.cols(), a.cols()), Settings.defaults())) {
            job.multiply(a.values(), b.values(), c);
        }
        return c;
    }
}
