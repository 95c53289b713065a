import gradus.core.Settings;
import gradus.core.matmul.Matmul;
import gradus.core.matmul.MatmulJob;
import gradus.core.matmul.Minima;
import gradus.core.matmul.Shape;
import java.util.Arrays;

/** A matrix product in one call, then as a job prepared once. docs/reference/library.md says how to run it. */
public final class Multiply {
    public static void main(String[] args) {
        Shape shape = new Shape(2, 2, 3); // m, n, k
        float[] a = {1, 2, 3, 4, 5, 6};
        float[] b = {1, -1, 0, 2, -2, 1};
        float[] c = new float[4];

        Minima minima = Matmul.multiply(shape, a, b, c);
        System.out.println(Arrays.toString(c) + ", smallest " + minima);

        try (MatmulJob job = Matmul.prepare("threads", shape, Settings.defaults().withThreads(4))) {
            for (int round = 0; round < 3; round++) {
                a[0] = -10 * round;
                System.out.println(job.multiply(a, b, c).first()); // Threads and buffers are reused.
            }
        }
    }
}
