package gradus.cuda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import gradus.core.Settings;
import gradus.core.ep.Batch;
import gradus.core.ep.Ep;
import gradus.core.ep.EpJob;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpOptions.Mode;
import gradus.core.ep.Expert;
import gradus.core.ep.RowFormat;
import gradus.core.ep.Rows;
import gradus.core.matmul.Matmul;
import gradus.core.matmul.MatmulJob;
import gradus.core.matmul.SeededMatrix;
import gradus.core.matmul.Shape;
import gradus.gpu.Gpu;
import gradus.harness.ep.EpCases;
import java.lang.foreign.Arena;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The simulated GPU gives the bits of the real one. */
@Tag("gpu")
class SimulatedBitsTest {
    private static final Settings REAL = Settings.defaults();

    @BeforeEach
    void needsAGpu() {
        Gpu.obstacle(REAL).ifPresent(obstacle -> abort(obstacle));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "cuda-naive",
                "cuda-coalesced",
                "cuda-shared",
                "cuda-registers",
                "cuda-vectorized",
                "cuda-warptile",
                "cuda"
            })
    void aProductOnFp32Cores(String rung) {
        for (Shape shape : List.of(Shape.square(128), new Shape(133, 147, 71), new Shape(3, 20, 1100))) {
            assertThat(Arrays.mismatch(product(rung, shape, REAL.withSimulation()), product(rung, shape, REAL)))
                    .as("the first cell that differs in %s", shape)
                    .isEqualTo(-1);
        }
    }

    static List<EpOptions> layers() {
        EpOptions normal = EpOptions.defaults().withExpert(new Expert.Scale()), low = normal.withMode(Mode.LOW_LATENCY);
        return List.of(
                normal,
                normal.withFormat(RowFormat.FP8),
                low,
                low.withFormat(RowFormat.FP8),
                low.withFormat(RowFormat.FP8_UE8M0),
                low.withExpert(new Expert.Identity()).withLogFmt(true),
                normal.withExpert(new Expert.Ffn(10, 7)));
    }

    @ParameterizedTest
    @MethodSource("layers")
    void aLayer(EpOptions options) {
        Batch batch = EpCases.ragged(4, 12, 24, 1100, 4, 5);
        int[] simulated = layer(batch, options, REAL.withSimulation()), real = layer(batch, options, REAL);
        assertThat(IntStream.range(0, real.length)
                        .filter(i -> simulated[i] != real[i])
                        .count())
                .as("the channels that differ, of %d", real.length)
                .isZero();
    }

    private static int[] product(String rung, Shape shape, Settings settings) {
        float[] c = new float[shape.m() * shape.n()];
        try (MatmulJob job = Matmul.prepare(rung, shape, settings)) {
            job.multiply(
                    SeededMatrix.a(shape, 3).toMatrix().values(),
                    SeededMatrix.b(shape, 3).toMatrix().values(),
                    c);
        }
        return bits(c).toArray();
    }

    private static int[] layer(Batch batch, EpOptions options, Settings settings) {
        try (Arena arena = Arena.ofShared();
                EpJob job = Ep.prepare("cuda", batch.shape(options.mode()), options, settings)) {
            List<Rows> out = batch.allocateOutput(arena);
            job.run(batch, out);
            return out.stream().flatMapToInt(rows -> bits(rows.toFloats())).toArray();
        }
    }

    private static IntStream bits(float[] values) {
        return IntStream.range(0, values.length).map(i -> Float.floatToRawIntBits(values[i]));
    }
}
