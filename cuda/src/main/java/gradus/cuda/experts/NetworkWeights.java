package gradus.cuda.experts;

import gradus.core.ep.Expert;
import gradus.core.ep.RowFormat;
import gradus.cuda.ep.device.Launcher;
import gradus.gpu.DeviceArena;
import gradus.gpu.Transfers;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.stream.IntStream;

/** A network's weights in the form that its kernels want. Layer 0 makes the activations, and layer 1 the outputs. */
record NetworkWeights(Expert.Ffn network, int hidden) {

    /** The file whose kernels multiply by them on this GPU. */
    String kernels(Launcher launcher) {
        return "experts/ffn.cu";
    }

    long activationPitch() {
        return RowFormat.BF16.pitch(2 * network.inner()); // Floats are twice as wide.
    }

    /** Of one expert. */
    long bytes(int layer) {
        return (long) hidden * network.inner() * Float.BYTES;
    }

    /** Returns the address of one layer of these experts, one after the other. */
    long upload(DeviceArena arena, int layer, int[] experts, Duration timeout) {
        long address = arena.allocate("The experts' weights", experts.length * bytes(layer));
        IntStream.range(0, experts.length).parallel().forEach(own -> {
            try (Transfers transfers = new Transfers(arena.gpu(), timeout)) {
                transfers
                        .upload(of(experts[own], layer), address + own * bytes(layer))
                        .await();
            }
        });
        return address;
    }

    private MemorySegment of(int expert, int layer) {
        return MemorySegment.ofArray((layer == 0 ? network.up(expert, hidden) : network.down(expert, hidden)).values());
    }
}
