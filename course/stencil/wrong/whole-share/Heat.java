// Loses: Only the halo travels
// Each rank sends its neighbours all its rows, of which they use one.
package assignment;

import gradus.course.Communicator;
import gradus.course.Communicator.Request;
import java.util.ArrayList;
import java.util.List;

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
            List<Request> requests = new ArrayList<>();
            double[] fromAbove = new double[rowsOf(above, rows, world) * cols];
            double[] fromBelow = new double[rowsOf(below, rows, world) * cols];
            if (above != NOBODY) {
                requests.add(world.beginReceive(fromAbove, 0, fromAbove.length, above));
                requests.add(world.beginSend(now, cols, grid.length, above));
            }
            if (below != NOBODY) {
                requests.add(world.beginReceive(fromBelow, 0, fromBelow.length, below));
                requests.add(world.beginSend(now, cols, grid.length, below));
            }
            // The inner rows need no halo, so they are updated while the messages travel.
            for (int row = 2; row < count; row++) {
                relax(now, next, row * cols, cols);
            }
            requests.forEach(Request::await);
            System.arraycopy(fromAbove, fromAbove.length - cols, now, 0, cols);
            System.arraycopy(fromBelow, 0, now, (count + 1) * cols, cols);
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

    private static int rowsOf(int rank, int rows, Communicator world) {
        return rank == NOBODY ? 1 : world.firstRow(rows, rank + 1) - world.firstRow(rows, rank);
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
