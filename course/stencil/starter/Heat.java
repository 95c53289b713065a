package assignment;

import gradus.course.Communicator;

/** One rank's part of a heat diffusion. */
public final class Heat {
    private Heat() {}

    /**
     * Advances the plate by so many steps. Every rank calls this.
     *
     * @param rows those of the whole plate
     * @param grid this rank's rows only, from {@code world.firstRow(rows, world.rank())} up to the next rank's first
     */
    public static void diffuse(int rows, int cols, int steps, double[] grid, Communicator world) {
        // TODO: in each step, exchange the halo rows with the neighbours, and then update this rank's rows.
    }
}
