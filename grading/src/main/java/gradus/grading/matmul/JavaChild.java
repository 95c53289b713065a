package gradus.grading.matmul;

import gradus.core.matmul.Shape;
import gradus.grading.child.ChildLoop.Mishap;
import gradus.grading.child.ChildLoop.Refusal;
import gradus.grading.child.StudentCode;
import gradus.grading.instrument.Instrumenter;
import gradus.grading.schedule.CallSize;
import gradus.grading.schedule.CodeHooks;
import gradus.grading.schedule.ScheduledCalls;
import gradus.grading.schedule.jdk.ThreadHooks;
import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Calls this method of the entry class, with or without its last parameter:
 *
 * <pre>static int[] multiply(int m, int n, int k, float[] a, float[] b, float[] c, int threads)</pre>
 *
 * It writes every cell of C, which arrives full of NaN, and returns the row-major indices of the smallest and the
 * second smallest cell. The second is -1 if C has one cell.
 */
public final class JavaChild implements MatmulChild.Multiplier {
    private static final MethodType TYPE = MethodType.methodType(
            int[].class, int.class, int.class, int.class, float[].class, float[].class, float[].class, int.class);

    private final StudentCode code;
    private final String entry;
    private final @Nullable ScheduledCalls scheduled;

    private final AtomicReference<@Nullable Throwable> uncaught = new AtomicReference<>();
    private @Nullable MethodHandle multiply;
    private Shape shape = Shape.square(1);
    private float[] a = {}, b = {}, c = {};
    private int threads;

    private JavaChild(Path classes, String entry) {
        if (ThreadHooks.areInPlace()) {
            code = new StudentCode(
                    classes, List.of(CodeHooks.class, ThreadHooks.class), new Instrumenter(classes)::rewrite);
            scheduled = new ScheduledCalls();
        } else {
            code = new StudentCode(classes, List.of(), UnaryOperator.identity());
            scheduled = null;
        }
        this.entry = entry;
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        JavaChild child = new JavaChild(Path.of(args[0]), args[1]);
        Thread.setDefaultUncaughtExceptionHandler((_, thrown) -> {
            child.uncaught.compareAndSet(null, thrown);
            System.err.println(StudentCode.describe(thrown)); // In case the other threads now wait for ever.
        });
        MatmulChild.serve(child);
    }

    @Override
    public void load(Shape shape, int threads, float[] a, float[] b, float[] c) {
        if (multiply == null) {
            multiply = code.staticMethod(entry, "multiply", TYPE)
                    .or(() -> code.staticMethod(entry, "multiply", TYPE.dropParameterTypes(6, 7))
                            .map(alone -> MethodHandles.dropArguments(alone, 6, int.class)))
                    .orElseThrow(() -> new Refusal("The class " + entry + " lacks the method that the grader calls.\n"
                            + "static int[] multiply(int m, int n, int k,\n"
                            + "        float[] a, float[] b, float[] c, int threads)"));
        }
        this.shape = shape;
        this.threads = threads;
        this.a = a;
        this.b = b;
        this.c = c;
    }

    @Override
    public int @Nullable [] run() throws Throwable {
        uncaught.set(null);
        int[] minima = scheduled == null ? call() : callOn(scheduled);
        Throwable inAWorker = uncaught.get();
        if (inAWorker != null) {
            throw inAWorker;
        }
        return minima;
    }

    @Override
    public void settle() throws InterruptedException {
        if (scheduled != null) {
            scheduled.settle();
        }
    }

    @Override
    public String answer(List<String> words) {
        return Objects.requireNonNull(scheduled).answer(words);
    }

    private int @Nullable [] call() throws Throwable {
        return (int[]) Objects.requireNonNull(multiply).invokeExact(shape.m(), shape.n(), shape.k(), a, b, c, threads);
    }

    private int @Nullable [] callOn(ScheduledCalls calls) throws Throwable {
        AtomicReference<int @Nullable []> minima = new AtomicReference<>();
        try {
            calls.run(
                    new CallSize((long) c.length * shape.k(), shape.bytes() / Float.BYTES),
                    c,
                    () -> minima.set(call()));
        } catch (ScheduledCalls.Stuck stuck) {
            Throwable cause = uncaught.get();
            throw Mishap.stuck(stuck.getMessage()
                    + (cause == null ? "" : "\nA thread had ended with " + StudentCode.describe(cause)));
        }
        return minima.get();
    }
}
