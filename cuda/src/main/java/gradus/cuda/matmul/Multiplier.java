package gradus.cuda.matmul;

import gradus.core.matmul.Shape;
import gradus.gpu.DeviceArena;
import gradus.gpu.GpuStream;
import java.util.Optional;

/**
 * What a rung does on the device: any number of launches, with a workspace of its own. Its methods queue work on the
 * stream and do not wait.
 *
 * <p>A product is one {@link #begin}, and then one {@link #multiply} for each panel of rows, in order. With resident data
 * the whole of C is a single panel, whose launches may be recorded once and replayed. All of it is timed.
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

    /** Tells the host's side that a new product starts. It queues nothing. */
    default void begin() {}

    /** Queues writing every cell of the panel's C and offering each to the search, once. */
    void multiply(GpuStream stream, ProductArgs panel);

    /** Why the last product was handed to another kernel. Asked only when the stream has finished it. */
    default Optional<String> fallback() {
        return Optional.empty();
    }

    /** How many single cells of the last product were made again. Asked only when the stream has finished it. */
    default long repairedCells() {
        return 0;
    }

    /** How it is set up, in a few words. */
    default Optional<String> detail() {
        return Optional.empty();
    }
}
