package gradus.cuda.matmul;

import gradus.core.matmul.Shape;
import gradus.gpu.DeviceArena;
import gradus.gpu.GpuStream;
import java.util.Optional;

/**
 * What a rung does on the device: any number of launches, with a workspace of its own. Its methods queue work on the
 * stream and do not wait.
 *
 * <p>A product is one {@link #begin}, one {@link #multiply} for each panel of rows, in order, and one {@link #end}.
 * With resident data the whole of C is a single panel. All of it is timed.
 */
public interface Multiplier {
    /** Every panel starts at a multiple of this many rows, so it starts a tile and is as aligned as the whole. */
    int PANEL_ALIGNMENT = 256;

    /** Makes a job's multiplier: loads its kernels and allocates for a panel of up to all m rows. */
    @FunctionalInterface
    interface Factory {
        Multiplier create(DeviceArena workspace, Shape shape);

        /** The device memory that {@link #create} will allocate, so that a refusal can state the whole need. */
        default long workspaceBytes(Shape shape) {
            return 0;
        }
    }

    /** Whether C may be made in several panels. False if that could change its bits. */
    default boolean takesPanels() {
        return true;
    }

    /** Queues what is done once a product. B is on the device by now; A may not be. */
    default void begin(GpuStream stream, ProductArgs whole) {}

    /** Queues writing every cell of the panel's C and offering each to the search, once. */
    void multiply(GpuStream stream, ProductArgs panel);

    /** Queues what follows the last panel, such as the download of a flag that {@link #fallback} reads. */
    default void end(GpuStream stream) {}

    /** Why the last product was handed to another kernel. Asked only when the stream has finished it. */
    default Optional<String> fallback() {
        return Optional.empty();
    }

    /** How it is set up, in a few words. */
    default Optional<String> detail() {
        return Optional.empty();
    }
}
