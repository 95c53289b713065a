package gradus.cuda.ep;

import static gradus.cuda.ep.device.KernelLauncher.inOrder;

import gradus.core.Rung;
import gradus.core.Tier;
import gradus.cuda.ep.device.BufferSizes;
import gradus.cuda.ep.device.LayerKernels;
import gradus.gpu.DeviceArena;

/**
 * The definition, with a warp where the CPU had a loop. All the ranks share one GPU and one stream, so the end of a
 * kernel tells the next that every rank has finished. The kernels, and what limits them, are in {@code ep/simple.cu}.
 */
public final class CudaSimpleEp extends OneGpuVariant {

    @Override
    public Rung rung() {
        return new Rung("cuda-simple", Tier.GPU, 10, "a warp for each row, a lane for each channel");
    }

    @Override
    Launches launches(LayerKernels kernels) {
        BufferSizes sizes = kernels.buffers().sizes();
        DeviceArena arena = kernels.buffers().arena();
        long ranks = sizes.shape().ranks(),
                tokens = ranks * sizes.maxTokens(),
                slots = tokens * sizes.shape().topK();
        long rows = arena.allocate("The plan", slots * Integer.BYTES); // For each slot, its row or -1.

        Runnable layout = inOrder(
                () -> arena.stream().fill(rows, -1, slots), kernels.warps("ep/simple.cu:simple_layout", ranks, rows));
        Runnable send = kernels.warps("ep/simple.cu:simple_dispatch", slots, rows);
        Runnable combine = inOrder(
                sizes.options().logFmt() ? kernels.warps("ep/simple.cu:simple_logfmt", slots, rows) : inOrder(),
                kernels.warps("ep/simple.cu:simple_combine", tokens, rows));
        return new Launches(layout, send, combine, "a channel for each lane");
    }
}
