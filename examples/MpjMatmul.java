import mpi.MPI;

/**
 * C = A·B and its two smallest cells, written straight against MPJ Express: scatter the rows of A, broadcast B,
 * multiply and search, and gather each rank's two candidates. docs/learn/mpj.md shows how to compile and run it.
 */
public class MpjMatmul {
    /** Stands for no cell, on a rank that has fewer than two. */
    static final long NONE = Long.MAX_VALUE;

    public static void main(String[] commandLine) {
        String[] args = MPI.Init(commandLine);
        int rank = MPI.COMM_WORLD.Rank(), ranks = MPI.COMM_WORLD.Size();
        int m = Integer.parseInt(args[0]), n = Integer.parseInt(args[1]), k = Integer.parseInt(args[2]);

        // Only rank 0 has the input.
        float[] a = new float[rank == 0 ? m * k : 0], b = new float[k * n];
        if (rank == 0) {
            for (int cell = 0; cell < m * k; cell++) a[cell] = cell / k + cell % k;
            for (int cell = 0; cell < k * n; cell++) b[cell] = cell / n - cell % n;
        }

        // Shares differ by at most one row, and may be empty.
        int[] counts = new int[ranks], starts = new int[ranks];
        for (int r = 0; r < ranks; r++) {
            starts[r] = m * r / ranks * k;
            counts[r] = m * (r + 1) / ranks * k - starts[r];
        }
        int firstRow = starts[rank] / k, rows = counts[rank] / k;
        float[] myA = new float[rows * k], myC = new float[rows * n];
        MPI.COMM_WORLD.Scatterv(a, 0, counts, starts, MPI.FLOAT, myA, 0, myA.length, MPI.FLOAT, 0);
        MPI.COMM_WORLD.Bcast(b, 0, b.length, MPI.FLOAT, 0);

        long[] mine = {NONE, NONE};
        for (int i = 0; i < rows; i++) {
            for (int p = 0; p < k; p++) {
                for (int j = 0; j < n; j++) myC[i * n + j] += myA[i * k + p] * b[p * n + j];
            }
            for (int j = 0; j < n; j++) offer(mine, key(myC[i * n + j], (firstRow + i) * n + j));
        }

        // MPI.MINLOC finds one minimum, but one rank may hold both.
        long[] candidates = new long[2 * ranks], smallest = {NONE, NONE};
        MPI.COMM_WORLD.Gather(mine, 0, 2, MPI.LONG, candidates, 0, 2, MPI.LONG, 0);
        if (rank == 0) {
            for (long key : candidates) offer(smallest, key);
            for (long key : smallest) {
                if (key != NONE) System.out.println(value(key) + " at (" + (int) key / n + ", " + (int) key % n + ")");
            }
        }
        MPI.Finalize();
    }

    /** Value and index in one number that sorts by value, then by index. Adding 0 makes -0.0 equal to 0.0. */
    static long key(float value, int index) {
        return (long) flipNegative(Float.floatToIntBits(value + 0f)) << 32 | index;
    }

    static float value(long key) {
        return Float.intBitsToFloat(flipNegative((int) (key >> 32)));
    }

    /** The bits of a negative float grow as it falls. */
    static int flipNegative(int bits) {
        return bits < 0 ? bits ^ Integer.MAX_VALUE : bits;
    }

    static void offer(long[] two, long key) {
        two[1] = Math.min(two[1], Math.max(two[0], key));
        two[0] = Math.min(two[0], key);
    }
}
