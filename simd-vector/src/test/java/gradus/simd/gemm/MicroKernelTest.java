package gradus.simd.gemm;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every kernel is correct at every width, if not fast, so each is tested whichever this machine would choose. */
class MicroKernelTest {

    static Stream<MicroKernel> kernels() {
        return Stream.of(
                new MicroKernel(Kernel6x2.COLS, false, Kernel6x2::multiply),
                new MicroKernel(Kernel6x4.COLS, true, Kernel6x4::multiply),
                new MicroKernel(KernelWithoutFma.COLS, false, KernelWithoutFma::multiply));
    }

    @ParameterizedTest
    @MethodSource("kernels")
    void writesItsTileAndNothingElse(MicroKernel kernel) {
        int rows = MicroKernel.MR, cols = kernel.cols(), firstRow = 2, bStart = 5, firstCol = 3;
        Random random = new Random(1);
        for (int depth : new int[] {0, 1, 2, 7, Blocking.MAX_KC}) {
            MemorySegment a = Arena.ofAuto().allocate((firstRow + rows) * Blocking.A_ROW_BYTES, 64);
            float[] b = new float[bStart + depth * cols];
            float[] sums = new float[rows * Blocking.SUMS_STRIDE];
            Arrays.fill(sums, Float.NaN);
            float[] expected = sums.clone();
            for (int at = 0; at < b.length; at++) {
                b[at] = random.nextInt(-9, 10);
            }
            for (int i = 0; i < rows; i++) {
                int start = i * Blocking.SUMS_STRIDE + firstCol;
                Arrays.fill(expected, start, start + cols, 0);
                for (int p = 0; p < depth; p++) {
                    float aip = random.nextInt(-9, 10);
                    a.set(JAVA_FLOAT, (firstRow + i) * Blocking.A_ROW_BYTES + (long) p * Float.BYTES, aip);
                    for (int j = 0; j < cols; j++) {
                        expected[start + j] += aip * b[bStart + p * cols + j];
                    }
                }
            }
            MemorySegment aligned = Arena.ofAuto().allocate(JAVA_FLOAT, bStart + (long) Blocking.MAX_KC * cols);
            aligned.copyFrom(MemorySegment.ofArray(b));
            kernel.tile().multiply(depth, a, firstRow, aligned, b, bStart, sums, firstCol);
            assertThat(sums).as("depth " + depth).isEqualTo(expected);
        }
    }
}
