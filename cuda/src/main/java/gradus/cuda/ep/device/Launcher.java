package gradus.cuda.ep.device;

import gradus.core.BadInputException;
import gradus.core.GpuFeature;
import gradus.core.Settings;
import gradus.gpu.DeviceArena;
import gradus.gpu.Gpu;
import gradus.gpu.Kernel;
import java.util.OptionalInt;

/**
 * Prepares launches of the kernels in {@code ep/} on a workspace's stream. With a limit, a grid is that many full
 * blocks, each of which strides over the work on one multiprocessor. Without, there is a small block for each piece.
 */
public final class Launcher {
    static final int MOST_THREADS = 1024;

    /** On an H100 a full block for each multiprocessor took 1,087 us to dispatch what these did in 1,050. */
    private static final int THREADS = 256;

    private final DeviceArena workspace;
    private final Settings settings;
    private final OptionalInt limit;

    /** {@code limit} is the multiprocessors that a launch may take. */
    public Launcher(DeviceArena workspace, Settings settings, OptionalInt limit) {
        this.workspace = workspace;
        this.settings = settings;
        this.limit = limit;
    }

    /** The settings' limit, or a refusal if the GPU has fewer. */
    public static OptionalInt limitOn(Gpu gpu, Settings settings) {
        if (settings.multiprocessors().orElse(0) > gpu.multiprocessors()) {
            throw new BadInputException(gpu + " has " + gpu.multiprocessors() + " multiprocessors, so "
                    + settings.multiprocessors().getAsInt() + " cannot be used. Give --sms at most that many.");
        }
        return settings.multiprocessors();
    }

    int multiprocessors() {
        return limit.orElse(workspace.gpu().multiprocessors());
    }

    boolean allows(GpuFeature feature) {
        return settings.allows(feature);
    }

    /** A kernel named as "file:function". */
    Kernel kernel(String name) {
        int colon = name.indexOf(':');
        String file = "ep/" + name.substring(0, colon), function = name.substring(colon + 1);
        Gpu gpu = workspace.gpu();
        return allows(GpuFeature.NATIVE_CASTS) ? gpu.kernel(file, function) : gpu.oldestKernel(file, function);
    }

    /** A launch with so many warps' worth of work. */
    public Runnable warps(String name, long warps, Object... arguments) {
        int threads = limit.isPresent() ? MOST_THREADS : THREADS;
        return blocks(kernel(name), Math.ceilDiv(warps * BufferSizes.WARP, threads), threads, arguments);
    }

    Runnable threads(String name, long threads, Object... arguments) {
        return warps(name, Math.ceilDiv(threads, BufferSizes.WARP), arguments);
    }

    Runnable blocks(Kernel kernel, long blocks, int threads, Object... arguments) {
        // The kernels count a grid's threads in 31 bits.
        long grid = Math.min(blocks, limit.orElse(Integer.MAX_VALUE / threads));
        return () -> kernel.launch(workspace.stream(), grid, threads, arguments);
    }

    /** Queues one launch after the other. */
    public static Runnable inOrder(Runnable... launches) {
        return () -> {
            for (Runnable launch : launches) {
                launch.run();
            }
        };
    }
}
