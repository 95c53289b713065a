package gradus.harness.ep;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gradus.core.ep.Batch;
import gradus.core.ep.EpOptions;
import gradus.core.ep.Expert;
import gradus.core.ep.Routing;
import gradus.core.ep.Rows;
import gradus.core.ep.inputs.Router;
import gradus.core.ep.inputs.SeededBatch;
import gradus.core.matmul.Matrix;
import gradus.harness.WrongResultException;
import java.lang.foreign.Arena;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The limit at a real model's widths and top-k: right layers pass it, and a single token shows each wrong one. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class WrongSwigluTest {
    private static final int HIDDEN = 2048;
    private static final int INNER = 768;
    private static final int EXPERTS = 8;
    private static final Expert.Swiglu SWIGLU = new Expert.Swiglu(INNER, 1);

    enum Layer {
        RIGHT,
        RIGHT_WITH_FLOAT32_ACTIVATIONS,
        RELU_FOR_SILU,
        GELU_FOR_SILU,
        GATE_AND_UP_SWAPPED,
        LAST_16_INPUTS_LOST,
        LAST_8_ACTIVATIONS_LOST,
        SUMS_IN_BF16,
        WEIGHTS_WITH_FP8S_THREE_BITS,
        ONE_EXPERT_WITH_ITS_NEIGHBOURS_DOWN,
        ONE_EXPERT_LOST,
        OFF_BY_A_TWENTIETH
    }

    private final Batch batch = new SeededBatch(1, EXPERTS, 1, HIDDEN, EXPERTS, Router.UNIFORM, 1).load(Arena.ofAuto());
    private final LayerCheck check = new LayerCheck(batch, EpOptions.defaults().withExpert(SWIGLU));
    private final List<List<Matrix>> weights = IntStream.range(0, EXPERTS)
            .mapToObj(e -> List.of(SWIGLU.gate(e, HIDDEN), SWIGLU.up(e, HIDDEN), SWIGLU.down(e, HIDDEN)))
            .toList();

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.MATCH_ALL, names = "RIGHT.*")
    void passes(Layer layer) {
        assertThatCode(() -> check.combined(0, output(layer))).doesNotThrowAnyException();
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.MATCH_NONE, names = "RIGHT.*")
    void fails(Layer layer) {
        Rows output = output(layer);

        assertThatThrownBy(() -> check.combined(0, output))
                .isInstanceOf(WrongResultException.class)
                .hasMessageContaining("within");
    }

    @Test
    void theWeightsAreBf16AndDifferFromMatrixToMatrix() {
        List<Float> corners = weights.stream()
                .flatMap(List::stream)
                .map(matrix -> matrix.values()[0])
                .toList();

        assertThat(corners).allMatch(weight -> weight == Formats.roundToBf16(weight));
        assertThat(corners.stream().distinct().count()).isGreaterThan(20);
    }

    private Rows output(Layer layer) {
        Routing routing = batch.routings().getFirst();
        float[] x = batch.tokens().getFirst().toFloats(), sum = new float[HIDDEN];
        for (int slot = layer == Layer.ONE_EXPERT_LOST ? 1 : 0; slot < EXPERTS; slot++) {
            float[] y = expert(layer, routing.expert(0, slot), x);
            float weight = routing.weight(0, slot) * (layer == Layer.OFF_BY_A_TWENTIETH ? 1.05f : 1);
            for (int i = 0; i < HIDDEN; i++) {
                sum[i] += weight * Formats.roundToBf16(y[i]);
            }
        }
        return Rows.of(HIDDEN, sum);
    }

    private float[] expert(Layer layer, int expert, float[] x) {
        int depth = layer == Layer.LAST_16_INPUTS_LOST ? HIDDEN - 16 : HIDDEN;
        int gate = layer == Layer.GATE_AND_UP_SWAPPED ? 1 : 0;
        float[] g = times(layer, x, depth, weights.get(expert).get(gate));
        float[] h = times(layer, x, depth, weights.get(expert).get(1 - gate));
        for (int j = 0; j < INNER; j++) {
            h[j] *= switch (layer) {
                case RELU_FOR_SILU -> Math.max(g[j], 0);
                case GELU_FOR_SILU -> g[j] / (1 + (float) Math.exp(-1.702 * g[j]));
                default -> g[j] / (1 + (float) Math.exp(-g[j]));
            };
            h[j] = layer == Layer.RIGHT_WITH_FLOAT32_ACTIVATIONS ? h[j] : Formats.roundToBf16(h[j]);
        }
        int owner = layer == Layer.ONE_EXPERT_WITH_ITS_NEIGHBOURS_DOWN && expert == 0 ? 1 : expert;
        return times(
                layer,
                h,
                layer == Layer.LAST_8_ACTIVATIONS_LOST ? INNER - 8 : INNER,
                weights.get(owner).getLast());
    }

    private static float[] times(Layer layer, float[] x, int depth, Matrix matrix) {
        float[] sums = new float[matrix.cols()], weights = matrix.values();
        for (int k = 0; k < depth; k++) {
            for (int j = 0; j < sums.length; j++) {
                float weight = weights[k * sums.length + j];
                if (layer == Layer.WEIGHTS_WITH_FP8S_THREE_BITS) {
                    weight = Float.intBitsToFloat((Float.floatToRawIntBits(weight) + (1 << 19)) >> 20 << 20);
                }
                float sum = sums[j] + x[k] * weight;
                sums[j] = layer == Layer.SUMS_IN_BF16 ? Formats.roundToBf16(sum) : sum;
            }
        }
        return sums;
    }
}
