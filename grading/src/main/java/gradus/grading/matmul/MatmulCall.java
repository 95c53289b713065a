package gradus.grading.matmul;

import gradus.core.matmul.Shape;
import gradus.grading.call.Invocation;
import gradus.grading.call.Signature;
import gradus.grading.call.Signature.Parameter;
import java.util.List;

/**
 * One call of this method, which has one more parameter for its threads or its ranks:
 *
 * <pre>static int[] multiply(int m, int n, int k, float[] a, float[] b, float[] c)</pre>
 *
 * It writes every cell of C, which arrives full of NaN, and returns the row-major indices of the smallest and the
 * second smallest cell. The second is -1 if C has one cell.
 */
@SuppressWarnings("ArrayRecordComponent") // It only names the arguments, and is never compared.
public record MatmulCall(Shape shape, float[] a, float[] b, float[] c) {
    private static final Signature MULTIPLY = new Signature(
            int[].class,
            "multiply",
            List.of(
                    Parameter.input(int.class, "m"),
                    Parameter.input(int.class, "n"),
                    Parameter.input(int.class, "k"),
                    new Parameter(float[].class, "a", false, 0),
                    new Parameter(float[].class, "b", false, 2),
                    new Parameter(float[].class, "c", true, 0)));

    public static MatmulCall of(List<Object> arguments) {
        return new MatmulCall(
                new Shape((int) arguments.get(0), (int) arguments.get(1), (int) arguments.get(2)),
                (float[]) arguments.get(3),
                (float[]) arguments.get(4),
                (float[]) arguments.get(5));
    }

    Invocation on(int workers) {
        int m = shape.m(), n = shape.n(), k = shape.k();
        return new Invocation(MULTIPLY, List.of(m, n, k, a, b, c), List.of(m, n, k), (long) m * n * k, workers);
    }
}
