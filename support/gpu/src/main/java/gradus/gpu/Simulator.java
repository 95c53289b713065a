package gradus.gpu;

import gradus.core.UnavailableException;
import java.util.List;
import java.util.ServiceLoader;

/**
 * The driver that runs kernels on the CPU, and counts instead of timing. It is a service, which gradus-gpu-simulator
 * provides. {@link Gpu} uses it for settings {@linkplain gradus.core.Settings#withSimulation() with simulation}.
 */
public interface Simulator extends Driver {
    /** What kernels are compiled for. */
    Version CAPABILITY = new Version(8, 0);

    /** The warp instructions after which a block is taken to be in an endless loop. */
    long DEFAULT_STEP_LIMIT = 100_000_000;

    /** The one simulator of this process. */
    static Simulator get() {
        final class Holder {
            static final List<Simulator> FOUND =
                    ServiceLoader.load(Simulator.class).findFirst().stream().toList();
        }
        if (Holder.FOUND.isEmpty()) {
            throw new UnavailableException("The simulated GPU is missing. Put gradus-gpu-simulator on the class path.");
        }
        return Holder.FOUND.getFirst();
    }

    /** The counts of the launches that have ended since the last call, by kernel, in the order of first launch. */
    List<KernelCounts> takeCounts();

    /** Replaces {@link #DEFAULT_STEP_LIMIT} for later launches. */
    void limitSteps(long warpInstructions);
}
