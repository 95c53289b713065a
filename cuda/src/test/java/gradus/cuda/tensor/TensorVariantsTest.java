package gradus.cuda.tensor;

import static org.assertj.core.api.Assertions.assertThat;

import gradus.core.matmul.Matmul;
import gradus.core.matmul.Matrix;
import gradus.core.matmul.Shape;
import gradus.gpu.Version;
import org.junit.jupiter.api.Test;

/** What the two rungs say about themselves, which needs no GPU. */
class TensorVariantsTest {

    @Test
    void bothAreOnTheLadder() {
        assertThat(Matmul.variant("cuda-mma")).isInstanceOf(CudaMma.class);
        assertThat(Matmul.variant("cuda-tensor")).isInstanceOf(CudaTensor.class);
    }

    @Test
    void anObstacleNamesTheBestRungThatDoesRun() {
        assertThat(CudaTensor.obstacle("H100", new Version(9, 0))).isEmpty();
        assertThat(CudaTensor.obstacle("A100", new Version(8, 0)).orElseThrow()).endsWith("variant cuda-mma.");
        assertThat(CudaTensor.obstacle("B200", new Version(10, 0)).orElseThrow())
                .endsWith("variant cuda-mma.");
        assertThat(CudaTensor.obstacle("T4", new Version(7, 5)).orElseThrow()).endsWith("variant cuda.");
        assertThat(CudaMma.obstacle("T4", new Version(7, 5)).orElseThrow()).endsWith("variant cuda.");
        assertThat(CudaMma.obstacle("A100", new Version(8, 0))).isEmpty();
    }

    @Test
    void theWorkspaceCountsPaddingAndDoesNotOverflow() {
        assertThat(halves(new Shape(129, 1, 65))).isEqualTo((256 + 128) * (128 * 4 + 16));
        assertThat(halves(new Shape(Matrix.MAX_CELLS, 1, 1))).isEqualTo(((1L << 31) + 128) * (64 * 4 + 16));
        assertThat(halves(new Shape(1, 1, Matrix.MAX_CELLS))).isEqualTo(256 * ((4L << 31) + 16));
        assertThat(Repairs.bytes(new Shape(129, 1, 65))).isEqualTo(32 + 65 * 4 + 129 * 4 + 4);
        assertThat(Repairs.bytes(new Shape(1, 1, Matrix.MAX_CELLS))).isEqualTo(32 + 4L * Matrix.MAX_CELLS + 4 + 4);
    }

    @Test
    void aPanelIsHandedOverOnlyWhenThatIsCheaperThanItsRepairs() {
        assertThat(Repairs.capacity(Shape.square(4096))).isBetween(4096 * 4096 / 34, 4096 * 4096 / 32);
        assertThat(Repairs.capacity(new Shape(4096, 4096, 50))).isEqualTo(4096 * 4096 / 96);
        assertThat(Repairs.capacity(new Shape(9, 11, 1))).as("less than a tile").isEqualTo(99);
        assertThat(Repairs.capacity(new Shape(Matrix.MAX_CELLS, 1, 1))).isBetween(1 << 30, Matrix.MAX_CELLS);
    }

    private static long halves(Shape shape) {
        return new CudaTensor().multiplier().workspaceBytes(shape) - Repairs.bytes(shape);
    }
}
