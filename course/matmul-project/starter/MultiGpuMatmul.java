package assignment;

import gradus.course.Device;

/** Part 6: the host code that shares one product among several GPUs. */
public final class MultiGpuMatmul {
    private MultiGpuMatmul() {}

    /**
     * Writes A times B into C, which arrives full of NaN. There are usually two GPUs, but there may be any number.
     *
     * @return the row-major indices of the smallest and the second smallest cell of C
     */
    public static int[] multiply(int m, int n, int k, float[] a, float[] b, float[] c, Device[] gpus) {
        // TODO: give each GPU its rows of A and all of B, and launch its kernel.
        // TODO: bring its rows of C back, and merge the GPUs' minima.
        return new int[] {-1, -1};
    }
}
