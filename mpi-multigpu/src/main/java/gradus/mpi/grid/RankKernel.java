package gradus.mpi.grid;

import gradus.core.matmul.TwoSmallest;
import java.lang.foreign.MemorySegment;

/** One rank's part in a product, which is what an MPI rung has to write. The ranks of a grid take each step together. */
public interface RankKernel {

    /**
     * The receiving end of a scatter. Its root is the command's process, which has read the files. With {@code --size}
     * nothing is sent: the rank makes the same cells from the seed, so no process ever holds a whole matrix.
     */
    @FunctionalInterface
    interface Scatter {
        /** These cells will be in that memory when the product starts. */
        void receive(Submatrix cells, MemorySegment into);
    }

    /** Names the cells of A and B that this rank starts with. */
    void scatter(Scatter inputs);

    /** Makes this rank's block of C, and returns the two smallest cells of the whole C. */
    TwoSmallest run();

    // The rest is for a rank that computes on a GPU.

    /** Moves the inputs to the GPU. */
    default void load() {}

    /** Brings the block from the GPU to {@link GridRank#c}. */
    default void fetch() {}

    /** Load, run and fetch in one, which may overlap them. */
    default TwoSmallest multiply() {
        return run();
    }
}
