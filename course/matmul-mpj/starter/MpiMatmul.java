package assignment;

import mpi.Intracomm;
import mpi.MPI;

/** One rank's part of the product, on MPJ Express. Every rank has its own copy of this class, and of its static fields. */
public final class MpiMatmul {
    private MpiMatmul() {}

    /**
     * Every rank calls this with the same sizes, after {@code MPI.Init}. Rank 0 has the whole matrices, and must end
     * with the whole C. On the other ranks, a, b and c are null.
     *
     * @return on rank 0, the row-major indices of the smallest and the second smallest cell of C; on others, anything
     */
    public static int[] multiply(int m, int n, int k, float[] a, float[] b, float[] c) {
        Intracomm world = MPI.COMM_WORLD;
        int rank = world.Rank(), size = world.Size();
        // TODO: broadcast B, and scatter the rows of A.
        // TODO: multiply and search this rank's rows.
        // TODO: send its two smallest keys and its rows of C to rank 0, each with a tag of its own.
        return new int[] {-1, -1};
    }
}
