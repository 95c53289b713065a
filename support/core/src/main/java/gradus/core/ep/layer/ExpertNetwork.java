package gradus.core.ep.layer;

import gradus.core.Settings;
import gradus.core.ep.Bf16;
import gradus.core.ep.Expert;
import gradus.core.ep.Routing;
import gradus.core.ep.Rows;
import gradus.core.matmul.MatmulJob;
import gradus.core.matmul.MatmulVariant;
import gradus.core.matmul.Matrix;
import gradus.core.matmul.Shape;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The two-layer experts on a matmul rung, for one thread: each expert's tokens are gathered into a matrix. */
final class ExpertNetwork {
    /** A matmul job has one shape, so tokens go in blocks of this many: whole register tiles, and little padding. */
    private static final int BLOCK = 24;

    /** Only swiglu has a gate. */
    record Weights(@Nullable Matrix gate, Matrix up, Matrix down) {}

    private final Expert.Network network;
    private final int hidden;
    private final Map<Integer, Weights> weights;
    private final MatmulJob up;
    private final MatmulJob down;
    private final float[] block;
    private final float[] inner;
    private final float[] gate;

    ExpertNetwork(Expert.Network network, int hidden, MatmulVariant matmul, Map<Integer, Weights> weights) {
        this.network = network;
        this.hidden = hidden;
        this.weights = weights;
        up = matmul.prepare(new Shape(BLOCK, network.inner(), hidden), Settings.defaults());
        down = matmul.prepare(new Shape(BLOCK, hidden, network.inner()), Settings.defaults());
        block = new float[BLOCK * hidden];
        inner = new float[BLOCK * network.inner()];
        gate = new float[inner.length];
    }

    /** Output i becomes what {@code experts[i]}, unless that is none, makes of row {@code i / slots}. */
    void apply(Rows x, int[] experts, int rows, int slots, Rows outputs) {
        Map<Integer, List<Integer>> outputsByExpert = IntStream.range(0, rows * slots)
                .filter(i -> experts[i] != Routing.NONE)
                .boxed()
                .collect(Collectors.groupingBy(i -> experts[i]));
        outputsByExpert.forEach((expert, all) -> {
            Weights layers = weights.computeIfAbsent(expert, this::weightsOf);
            for (int first = 0; first < all.size(); first += BLOCK) {
                int count = Math.min(BLOCK, all.size() - first);
                for (int i = 0; i < count; i++) {
                    x.getRow(all.get(first + i) / slots, block, i * hidden);
                }
                // Old results in the padding would shrink with each pass, into denormals, which are slow.
                Arrays.fill(block, count * hidden, block.length, 0);
                multiply(layers);
                for (int i = 0; i < count; i++) {
                    outputs.setRow(all.get(first + i), block, i * hidden);
                }
            }
        });
    }

    private Weights weightsOf(int expert) {
        Matrix gates = network instanceof Expert.Swiglu swiglu ? swiglu.gate(expert, hidden) : null;
        return new Weights(gates, network.up(expert, hidden), network.down(expert, hidden));
    }

    private void multiply(Weights layers) {
        up.multiply(block, layers.up.values(), inner);
        if (layers.gate == null) {
            for (int i = 0; i < inner.length; i++) {
                inner[i] = Math.max(inner[i], 0);
            }
        } else {
            up.multiply(block, layers.gate.values(), gate);
            for (int i = 0; i < inner.length; i++) {
                float silu = gate[i] / (1 + (float) Math.exp(-gate[i]));
                inner[i] = Bf16.decode(Bf16.encode(silu * inner[i]));
            }
        }
        down.multiply(inner, layers.down.values(), block);
    }
}
