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
    long BLOCK_STEPS = 100_000_000;

    /** The most warp instructions of one launch. The race check has 32 bits for a time. */
    long LAUNCH_STEPS = 4_000_000_000L;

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

    /** Sets lower limits for later launches. One that passes the second is refused, and is not called faulty. */
    void limitSteps(long blockSteps, long launchSteps);
}
