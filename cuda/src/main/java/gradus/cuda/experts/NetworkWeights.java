package gradus.cuda.experts;

import gradus.core.ep.Expert;
import gradus.core.ep.LayerLimits;
import gradus.core.ep.RowFormat;
import gradus.core.matmul.Matrix;
import gradus.cuda.ep.device.KernelLauncher;
import gradus.gpu.DeviceArena;
import java.lang.foreign.MemorySegment;
import java.util.stream.IntStream;

/** A network's weights in the form that its kernels want. Layer 0 makes the activations, and layer 1 the outputs. */
record NetworkWeights(Expert.Network network, int hidden) {

    /** The file whose kernels multiply by them on this GPU. */
    String kernels(KernelLauncher launcher) {
        if (network instanceof Expert.Ffn) {
            return "experts/ffn.cu";
        }
        return "experts/swiglu_" + (!launcher.hasBf16() ? "plain" : launcher.hasBulkCopy() ? "wgmma" : "mma") + ".cu";
    }

    /** The activations of ffn are floats, which are twice as wide. */
    long activationPitch() {
        return RowFormat.BF16.pitch((network instanceof Expert.Ffn ? 2 : 1) * network.inner());
    }

    /** Of one expert. */
    long bytes(int layer) {
        int inner = network.inner();
        if (network instanceof Expert.Ffn) {
            return (long) hidden * inner * Float.BYTES;
        }
        long values = layer == 0
                ? SwigluTiles.size(hidden, Math.ceilDiv(inner, SwigluTiles.COLS))
                : SwigluTiles.size(inner, Math.ceilDiv(hidden, 2 * SwigluTiles.COLS));
        return (long) Short.BYTES
                * LayerLimits.within("The padded weights in one layer of an expert", values, 1, LayerLimits.ARRAY);
    }

    /** Returns the address of one layer of these experts, one after the other. */
    long upload(DeviceArena arena, int layer, int[] experts) {
        long address = arena.allocate("The experts' weights", experts.length * bytes(layer));
        IntStream.range(0, experts.length)
                .parallel()
                .forEach(own -> arena.transfer(
                        transfers -> transfers.upload(of(experts[own], layer), address + own * bytes(layer))));
        return address;
    }

    private MemorySegment of(int expert, int layer) {
        Matrix matrix = layer == 0 ? network.up(expert, hidden) : network.down(expert, hidden);
        return switch (network) {
            case Expert.Ffn _ -> MemorySegment.ofArray(matrix.values());
            case Expert.Swiglu swiglu ->
                MemorySegment.ofArray(
                        layer == 0
                                ? SwigluTiles.paired(swiglu.gate(expert, hidden), matrix)
                                : SwigluTiles.inOrder(matrix));
        };
    }
}
