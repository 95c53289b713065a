package assignment;

import gradus.course.Communicator;

/** One rank's part of the product. Every rank has its own copy of this class, and of its static fields. */
public final class Matmul {
    private Matmul() {}

    /**
     * The sizes are those of the whole matrices, but the arrays hold only this rank's rows: of A and C from {@code
     * world.firstRow(m, rank)} on, and of B from {@code world.firstRow(k, rank)} on.
     *
     * @return on rank 0, the indices in the whole C of its two smallest cells; on other ranks, anything
     */
    public static int[] multiply(int m, int n, int k, float[] a, float[] b, float[] c, Communicator world) {
        // TODO: pass the shares of B round the ranks, and add each one's part of the product to c.
        // TODO: search c, and bring every rank's two smallest keys together on rank 0.
        return new int[] {-1, -1};
    }
}
