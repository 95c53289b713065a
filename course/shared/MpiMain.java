package assignment;

import mpi.MPI;

/** Runs one small product under MPJ Express's own starter, to debug with. The arguments are m, n and k. */
public final class MpiMain {
    private MpiMain() {}

    public static void main(String[] args) {
        Example it = new Example(MPI.Init(args));
        if (MPI.COMM_WORLD.Rank() == 0) {
            it.report(MpiMatmul.multiply(it.m, it.n, it.k, it.a, it.b, it.c));
        } else {
            MpiMatmul.multiply(it.m, it.n, it.k, null, null, null);
        }
        MPI.Finalize();
    }
}
