package assignment;

import java.util.Arrays;

/** Works on one block of B at a time, small enough to stay in the cache while every row of A uses it. */
public final class Matmul {
    /** 64 rows of 1024 floats are 256 KB, which fits in a core's L2 cache. */
    private static final int KC = 64, NC = 1024;

    private Matmul() {}

    public static int[] multiply(int m, int n, int k, float[] a, float[] b, float[] c, int threads) {
        TwoSmallest search = new TwoSmallest();
        float[][] block = new float[Math.min(KC, k)][Math.min(NC, n)];
        float[] sums = new float[Math.min(NC, n)];
        Arrays.fill(c, 0f);
        for (int left = 0; left < n; left += NC) {
            int width = Math.min(NC, n - left);
            for (int top = 0; top < k; top += KC) {
                int depth = Math.min(KC, k - top);
                for (int p = 0; p < depth; p++) {
                    System.arraycopy(b, (top + p) * n + left, block[p], 0, width);
                }
                for (int i = 0; i < m; i++) {
                    System.arraycopy(c, i * n + left, sums, 0, width);
                    addRows(a, i * k + top, block, depth, sums, width);
                    System.arraycopy(sums, 0, c, i * n + left, width);
                    // A cell is final after the last block of k. Search it then, while it is in the cache.
                    if (top + depth == k) {
                        search.offerRange(sums, 0, width, i * n + left);
                    }
                }
            }
        }
        return search.indices();
    }

    /** Four rows of B for each load and store of a sum. One index serves all arrays, so the JIT vectorises the loops. */
    private static void addRows(float[] a, int at, float[][] b, int depth, float[] sums, int width) {
        int p = 0;
        for (; p + 4 <= depth; p += 4) {
            float a0 = a[at + p], a1 = a[at + p + 1], a2 = a[at + p + 2], a3 = a[at + p + 3];
            float[] b0 = b[p], b1 = b[p + 1], b2 = b[p + 2], b3 = b[p + 3];
            for (int j = 0; j < width; j++) {
                sums[j] += (a0 * b0[j] + a1 * b1[j]) + (a2 * b2[j] + a3 * b3[j]);
            }
        }
        for (; p < depth; p++) {
            float a0 = a[at + p];
            float[] b0 = b[p];
            for (int j = 0; j < width; j++) {
                sums[j] += a0 * b0[j];
            }
        }
    }
}
