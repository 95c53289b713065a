package gradus.mpi.internal.matmul;

import gradus.core.matmul.TwoSmallest;

/** One rank's part in a product: what a distributed rung has to write. The ranks of a grid call each step together. */
public interface RankKernel extends AutoCloseable {
    int NO_GPU = -1;

    /** Moves the inputs to a device, if there is one. */
    default void load() {}

    /** Makes this rank's block of C, and returns its two smallest cells by their index in the whole C. */
    TwoSmallest run();

    /** Brings the block from the device to {@link GridRank#c}. */
    default void fetch() {}

    /** The three steps in one, which may overlap them. */
    default TwoSmallest multiply() {
        return run();
    }

    /** Fills the device's copy of C with NaN. */
    default void poison() {}

    /** The ordinal of the GPU in use. */
    default int gpu() {
        return NO_GPU;
    }

    /** What does the arithmetic, in a few words. */
    String detail();

    @Override
    void close();
}
