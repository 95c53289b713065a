import gradus.core.Rung;
import gradus.core.Settings;
import gradus.core.Tier;
import gradus.core.matmul.HostJob;
import gradus.core.matmul.MatmulJob;
import gradus.core.matmul.MatmulVariant;
import gradus.core.matmul.Minima;
import gradus.core.matmul.Shape;
import gradus.core.matmul.TwoSmallest;
import gradus.harness.matmul.Conformance;

/** A rung of your own: it transposes B, so that both operands are read along rows. */
public final class Transposed implements MatmulVariant {
    @Override
    public Rung rung() {
        return new Rung("transposed", Tier.SEQUENTIAL, 15, "transpose B, then read along rows");
    }

    @Override
    public MatmulJob prepare(Shape shape, Settings settings) {
        return HostJob.of(shape, Transposed::multiply);
    }

    private static Minima multiply(Shape shape, float[] a, float[] b, float[] c) {
        int m = shape.m(), n = shape.n(), k = shape.k();
        float[] column = new float[k];
        TwoSmallest search = new TwoSmallest();
        for (int j = 0; j < n; j++) {
            for (int p = 0; p < k; p++) {
                column[p] = b[p * n + j];
            }
            for (int i = 0; i < m; i++) {
                float sum = 0;
                for (int p = 0; p < k; p++) {
                    sum += a[i * k + p] * column[p];
                }
                c[i * n + j] = sum;
                search.offer(sum, i * n + j);
            }
        }
        return search.minima(n);
    }

    public static void main(String[] args) {
        Conformance.assertPasses(new Transposed(), Settings.defaults());
        System.out.println("transposed passes the conformance suite");
    }
}
