package gradus.grading.matmul;

import gradus.core.matmul.Shape;
import gradus.grading.call.Callee;
import gradus.grading.call.Invocation;
import gradus.grading.call.RankedMethod;
import gradus.grading.call.Signature;
import gradus.grading.call.Signature.Parameter;
import gradus.grading.call.ThreadedMethod;
import gradus.grading.instrument.WorkUnit;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Calls this method of the entry class, with one more parameter for its threads or its ranks:
 *
 * <pre>static int[] multiply(int m, int n, int k, float[] a, float[] b, float[] c)</pre>
 *
 * It writes every cell of C, which arrives full of NaN, and returns the row-major indices of the smallest and the
 * second smallest cell. The second is -1 if C has one cell.
 */
public final class JavaChild implements MatmulChild.Multiplier {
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

    /** A case runs on the assignment's ranks, unless it names a thread count of its own, which is then the ranks. */
    public static final class OnRanks {
        private OnRanks() {}

        public static void main(String[] args) throws IOException, InterruptedException {
            int usualThreads = Integer.parseInt(args[2]), usualRanks = Integer.parseInt(args[3]);
            MatmulChild.serve(new JavaChild(
                    new RankedMethod(Path.of(args[0]), args[1]),
                    threads -> threads == usualThreads ? usualRanks : threads));
        }
    }

    private final Callee callee;
    private final IntUnaryOperator workersFor;

    private JavaChild(Callee callee, IntUnaryOperator workersFor) {
        this.callee = callee;
        this.workersFor = workersFor;
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        Callee callee = new ThreadedMethod(Path.of(args[0]), args[1], List.of(), WorkUnit.MULTIPLICATION);
        MatmulChild.serve(new JavaChild(callee, threads -> threads));
    }

    @Override
    public void load(Shape shape, int threads, float[] a, float[] b, float[] c) throws Throwable {
        int m = shape.m(), n = shape.n(), k = shape.k();
        callee.load(new Invocation(
                MULTIPLY,
                List.of(m, n, k, a, b, c),
                List.of(m, n, k),
                (long) m * n * k,
                workersFor.applyAsInt(threads)));
    }

    @Override
    public int @Nullable [] run() throws Throwable {
        return (int[]) callee.run();
    }

    @Override
    public void settle() throws Throwable {
        callee.fetch();
    }

    @Override
    public String answer(List<String> words) {
        return callee.answer(words);
    }
}
