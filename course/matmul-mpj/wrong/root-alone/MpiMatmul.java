// Loses: Shared work
// Every answer is right, but the root does all the work.
package assignment;

import mpi.MPI;

public final class MpiMatmul {
    private MpiMatmul() {}

    public static int[] multiply(int m, int n, int k, float[] a, float[] b, float[] c) {
        TwoSmallest search = new TwoSmallest();
        if (MPI.COMM_WORLD.Rank() == 0) {
            Block whole = Block.of(c, m, n);
            whole.clear();
            Kernel.addProduct(Block.of(a, m, k), Block.of(b, k, n), whole);
            whole.offerTo(search, 0);
        }
        return search.indices();
    }
}
