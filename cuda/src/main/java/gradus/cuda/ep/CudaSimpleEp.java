package gradus.cuda.ep;

import static gradus.cuda.ep.device.KernelLauncher.inOrder;

import gradus.core.Rung;
import gradus.core.Tier;
import gradus.cuda.ep.device.BufferSizes;
import gradus.cuda.ep.device.LayerKernels;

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
        long ranks = sizes.shape().ranks(), tokens = ranks * sizes.maxTokens();
        long slots = tokens * sizes.shape().topK();

        Runnable layout = inOrder(kernels.clearTripRows(), kernels.warps("ep/simple.cu:simple_layout", ranks));
        Runnable send = kernels.warps("ep/simple.cu:simple_dispatch", slots);
        Runnable combine = inOrder(
                sizes.options().logFmt() ? kernels.warps("ep/simple.cu:simple_logfmt", slots) : inOrder(),
                kernels.warps("ep/simple.cu:simple_combine", tokens));
        return new Launches(layout, send, combine, "a channel for each lane");
    }
}
