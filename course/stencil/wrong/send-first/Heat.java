// Loses: Temperatures
// Both sides of a border send first, which is a deadlock.
package assignment;

import gradus.course.Communicator;

/** One rank's rows, between two halo rows that hold copies of its neighbours' nearest rows. */
public final class Heat {
    private static final int NOBODY = -1;

    private Heat() {}

    public static void diffuse(int rows, int cols, int steps, double[] grid, Communicator world) {
        int top = world.firstRow(rows, world.rank()), count = grid.length / cols;
        if (count == 0) {
            return;
        }
        int above = ownerOf(top - 1, rows, world), below = ownerOf(top + count, rows, world);
        double[] now = new double[(count + 2) * cols];
        System.arraycopy(grid, 0, now, cols, grid.length);
        double[] next = now.clone();

        for (int step = 0; step < steps; step++) {
            if (above != NOBODY) {
                world.send(now, cols, cols, above);
                world.receive(now, 0, cols, above);
            }
            if (below != NOBODY) {
                world.send(now, count * cols, cols, below);
                world.receive(now, (count + 1) * cols, cols, below);
            }
            for (int row = 2; row < count; row++) {
                relax(now, next, row * cols, cols);
            }
            for (int row : new int[] {1, count}) {
                int onPlate = top + row - 1;
                if (onPlate > 0 && onPlate < rows - 1) {
                    relax(now, next, row * cols, cols);
                }
            }
            double[] old = now;
            now = next;
            next = old;
        }
        System.arraycopy(now, cols, grid, 0, grid.length);
    }

    /** It need not be the next rank, which may have no rows. */
    private static int ownerOf(int row, int rows, Communicator world) {
        for (int rank = 0; rank < world.size(); rank++) {
            if (row >= world.firstRow(rows, rank) && row < world.firstRow(rows, rank + 1)) {
                return rank;
            }
        }
        return NOBODY;
    }

    private static void relax(double[] now, double[] next, int start, int cols) {
        for (int at = start + 1; at < start + cols - 1; at++) {
            next[at] = 0.2 * (now[at] + now[at - 1] + now[at + 1] + now[at - cols] + now[at + cols]);
        }
    }
}
