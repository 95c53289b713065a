package assignment;

import gradus.course.Device;
import gradus.course.Device.Buffer;

/** Each GPU makes one band of rows of C. The host launches on all before it waits for any, so they work together. */
public final class MultiGpuMatmul {
    private MultiGpuMatmul() {}

    public static int[] multiply(int m, int n, int k, float[] a, float[] b, float[] c, Device[] gpus) {
        Buffer[] bands = new Buffer[gpus.length];
        for (int id = 0; id < gpus.length; id++) {
            Device gpu = gpus[id];
            int top = firstRow(id, m, gpus), rows = firstRow(id + 1, m, gpus) - top;
            Buffer rowsOfA = gpu.allocate(rows * k), allOfB = gpu.allocate(k * n);
            bands[id] = gpu.allocate(rows * n);
            gpu.upload(a, top * k, rows * k, rowsOfA);
            gpu.upload(b, 0, k * n, allOfB);
            gpu.launch(rowsOfA, allOfB, bands[id], rows, n, k, top * n);
        }

        TwoSmallest search = new TwoSmallest();
        for (int id = 0; id < gpus.length; id++) {
            int top = firstRow(id, m, gpus), rows = firstRow(id + 1, m, gpus) - top;
            gpus[id].download(bands[id], c, top * n, rows * n);
            for (long key : gpus[id].minima()) {
                search.offerKey(key);
            }
        }
        return search.indices();
    }

    private static int firstRow(int id, int m, Device[] gpus) {
        return (int) ((long) m * id / gpus.length);
    }
}
