// Loses: Minima
// A key holds the cell's index within the rank's band, and not within the whole C.
package assignment;

import mpi.Intracomm;
import mpi.MPI;
import mpi.Status;

public final class MpiMatmul {
    private static final int ROOT = 0;

    private static final int KEYS = 1, ROWS = 2;

    private MpiMatmul() {}

    public static int[] multiply(int m, int n, int k, float[] a, float[] b, float[] c) {
        Intracomm world = MPI.COMM_WORLD;
        int rank = world.Rank(), size = world.Size(), rows = rowsOf(rank, m);

        float[] allOfB = rank == ROOT ? b : new float[k * n];
        world.Bcast(allOfB, 0, k * n, MPI.FLOAT, ROOT);

        int[] counts = new int[size], starts = new int[size];
        for (int other = 0; other < size; other++) {
            counts[other] = rowsOf(other, m) * k;
            starts[other] = firstRow(other, m) * k;
        }
        float[] myA = new float[rows * k];
        world.Scatterv(a, 0, counts, starts, MPI.FLOAT, myA, 0, rows * k, MPI.FLOAT, ROOT);

        float[] myC = rank == ROOT ? c : new float[rows * n]; // The root's rows are the first of C.
        Block band = Block.of(myC, rows, n);
        band.clear();
        Kernel.addProduct(Block.of(myA, rows, k), Block.of(allOfB, k, n), band);
        TwoSmallest search = new TwoSmallest();
        band.offerTo(search, 0);

        if (rank == ROOT) {
            collect(m, n, c, search);
        } else {
            world.Send(new long[] {search.firstKey(), search.secondKey()}, 0, 2, MPI.LONG, ROOT, KEYS);
            world.Send(myC, 0, rows * n, MPI.FLOAT, ROOT, ROWS);
        }
        return search.indices();
    }

    private static void collect(int m, int n, float[] c, TwoSmallest search) {
        Intracomm world = MPI.COMM_WORLD;
        long[] keys = new long[2];
        for (int received = 1; received < world.Size(); received++) {
            Status status = world.Recv(keys, 0, 2, MPI.LONG, MPI.ANY_SOURCE, KEYS);
            int sender = status.source;
            world.Recv(c, firstRow(sender, m) * n, rowsOf(sender, m) * n, MPI.FLOAT, sender, ROWS);
            search.offerKey(keys[0]);
            search.offerKey(keys[1]);
        }
    }

    private static int firstRow(int rank, int m) {
        return (int) ((long) m * rank / MPI.COMM_WORLD.Size());
    }

    private static int rowsOf(int rank, int m) {
        return firstRow(rank + 1, m) - firstRow(rank, m);
    }
}
