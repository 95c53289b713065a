package gradus.cuda.ep.device;

import gradus.core.BadInputException;
import gradus.core.GpuFeature;
import gradus.core.Settings;
import gradus.gpu.DeviceArena;
import gradus.gpu.Gpu;
import gradus.gpu.Kernel;
import java.util.OptionalInt;

/**
 * Prepares launches of the kernels in {@code ep/} and {@code experts/} on an arena's stream. With a limit, a grid is that
 * many full blocks, each of which strides over the work on one multiprocessor. Without, each piece has a small block.
 *
 * @param limit the multiprocessors that a launch may take
 */
public record KernelLauncher(DeviceArena arena, Settings settings, OptionalInt limit) {
    public static final int WARP = 32;

    static final int MOST_THREADS = 1024;

    private static final int AMPERE = 80;
    private static final int HOPPER = 90;

    /** On an H100 a full block for each multiprocessor took 1,087 us to dispatch what these did in 1,050. */
    private static final int THREADS = 256;

    /** The settings' limit, or a refusal if the GPU has fewer. */
    public static OptionalInt limitOn(Gpu gpu, Settings settings) {
        if (settings.multiprocessors().orElse(0) > gpu.multiprocessors()) {
            throw new BadInputException(gpu + " has " + gpu.multiprocessors() + " multiprocessors, so "
                    + settings.multiprocessors().getAsInt() + " cannot be used. Give --sms at most that many.");
        }
        return settings.multiprocessors();
    }

    int multiprocessors() {
        return limit.orElse(arena.gpu().multiprocessors());
    }

    /** Whether kernels are compiled for a GPU that has instructions for BF16. */
    public boolean hasBf16() {
        return settings.allows(GpuFeature.NATIVE_CASTS)
                && arena.gpu().capability().digits() >= AMPERE;
    }

    public boolean hasBulkCopy() {
        return settings.allows(GpuFeature.BULK_COPY) && arena.gpu().capability().digits() == HOPPER;
    }

    /** A kernel named as "file:function". */
    public Kernel kernel(String name) {
        int colon = name.indexOf(':');
        String file = name.substring(0, colon), function = name.substring(colon + 1);
        Gpu gpu = arena.gpu();
        return settings.allows(GpuFeature.NATIVE_CASTS) ? gpu.kernel(file, function) : gpu.oldestKernel(file, function);
    }

    /** A launch with so many warps' worth of work. */
    public Runnable warps(String name, long warps, Object... arguments) {
        int threads = limit.isPresent() ? MOST_THREADS : THREADS;
        return blocks(kernel(name), Math.ceilDiv(warps * WARP, threads), threads, arguments);
    }

    public Runnable threads(String name, long threads, Object... arguments) {
        return warps(name, Math.ceilDiv(threads, WARP), arguments);
    }

    public Runnable blocks(Kernel kernel, long blocks, int threads, Object... arguments) {
        // The kernels count a grid's threads in 31 bits.
        long grid = Math.min(blocks, limit.orElse(Integer.MAX_VALUE / threads));
        return () -> kernel.launch(arena.stream(), grid, threads, arguments);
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
