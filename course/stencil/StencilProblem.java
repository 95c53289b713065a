import java.util.Random;

/** Heat diffusion on a plate of rows x cols cells, stored row after row. The cells on its edge keep their temperature. */
class StencilProblem {
    static final String[] PATTERNS = {"random", "hot-edge"};
    static final String[] SPLIT = {"grid"};

    /** The four neighbours may be added in any order, which changes the last bits. */
    static final double TOLERANCE = 1e-11;

    static Object[] inputs(int rows, int cols, int steps, String pattern, Random random) {
        double[] grid = new double[rows * cols];
        for (int cell = 0; cell < grid.length; cell++) {
            grid[cell] = pattern.equals("random") ? random.nextInt(1, 101) : cell < cols ? 100 : 0;
        }
        return new Object[] {rows, cols, steps, grid};
    }

    static void diffuse(int rows, int cols, int steps, double[] grid) {
        double[] now = grid.clone(), next = grid.clone();
        for (int step = 0; step < steps; step++) {
            for (int row = 1; row < rows - 1; row++) {
                relax(now, next, row * cols, cols);
            }
            double[] old = now;
            now = next;
            next = old;
        }
        System.arraycopy(now, 0, grid, 0, grid.length);
    }

    /** Each inner cell of the row becomes the mean of itself and its four neighbours. */
    private static void relax(double[] now, double[] next, int start, int cols) {
        for (int at = start + 1; at < start + cols - 1; at++) {
            next[at] = 0.2 * (now[at] + now[at - 1] + now[at + 1] + now[at - cols] + now[at + cols]);
        }
    }

    static long work(int rows, int cols, int steps) {
        return (long) rows * cols * steps;
    }
}
