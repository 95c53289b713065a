// Loses: Two GPUs: Both at once
// The host waits for one GPU's rows before it launches on the next.
package assignment;

import gradus.course.Device;
import gradus.course.Device.Buffer;

public final class MultiGpuMatmul {
    private MultiGpuMatmul() {}

    public static int[] multiply(int m, int n, int k, float[] a, float[] b, float[] c, Device[] gpus) {
        TwoSmallest search = new TwoSmallest();
        for (int id = 0; id < gpus.length; id++) {
            Device gpu = gpus[id];
            int top = firstRow(id, m, gpus), rows = firstRow(id + 1, m, gpus) - top;
            Buffer rowsOfA = gpu.allocate(rows * k), allOfB = gpu.allocate(k * n);
            Buffer band = gpu.allocate(rows * n);
            gpu.upload(a, top * k, rows * k, rowsOfA);
            gpu.upload(b, 0, k * n, allOfB);
            gpu.launch(rowsOfA, allOfB, band, rows, n, k, top * n);
            gpu.download(band, c, top * n, rows * n);
            for (long key : gpu.minima()) {
                search.offerKey(key);
            }
        }
        return search.indices();
    }

    private static int firstRow(int id, int m, Device[] gpus) {
        return (int) ((long) m * id / gpus.length);
    }
}
