package gradus.cuda.ep;

import static gradus.cuda.ep.device.KernelLauncher.inOrder;

import gradus.core.Rung;
import gradus.core.Tier;
import gradus.cuda.ep.device.LayerKernels;

/**
 * Plans every trip first, so that the kernels which move rows only follow addresses: {@code ep/dispatch.cu} reads each
 * token once, and {@code ep/combine.cu} writes each sum once. Their headers say what limits them. The host never learns
 * a count, so the launches are the same for every batch, and are replayed as a CUDA graph.
 */
public final class CudaEp extends OneGpuVariant {

    @Override
    public Rung rung() {
        return new Rung("cuda", Tier.GPU, 20, "read each token once, 16 bytes at a time");
    }

    @Override
    Launches launches(LayerKernels kernels) {
        Runnable layout = inOrder( // A counting sort.
                kernels.markTokens(), // Senders set a bit for each token and destination, and count the bits.
                kernels.grantRows(), // Receivers turn the counts into first rows, by a prefix sum.
                kernels.planTrips()); // A trip's row is its first row, plus the bits below its token's.
        Runnable send = kernels.sendTokens();
        Runnable combine = inOrder(kernels.offerResults(), kernels.sumResults());
        String how = kernels.usesBulkCopy() ? "dispatch by bulk copies" : "16 bytes for each lane";
        return new Launches(layout, send, combine, how);
    }
}
