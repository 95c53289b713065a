package gradus.grading.gpus;

import gradus.core.Settings;
import gradus.core.matmul.Shape;
import gradus.course.Device;
import gradus.gpu.Gpu;
import gradus.grading.call.CallChild;
import gradus.grading.call.Callee;
import gradus.grading.call.Invocation;
import gradus.grading.child.ChildLoop.Mishap;
import gradus.grading.child.ChildLoop.Refusal;
import gradus.grading.child.StudentCode;
import gradus.grading.matmul.MatmulCall;
import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.nio.file.Path;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Calls this method of the entry class, with as many GPUs as the case names:
 *
 * <pre>static int[] multiply(int m, int n, int k, float[] a, float[] b, float[] c, Device[] gpus)</pre>
 *
 * Where the machine has fewer, each stands in for several.
 */
final class GpusChild implements Callee {
    static final List<Class<?>> PROVIDED = List.of(Device.class);

    private static final MethodType TYPE = MethodType.methodType(
            int[].class, int.class, int.class, int.class, float[].class, float[].class, float[].class, Device[].class);

    private final StudentCode code;
    private final String entry;
    private final Settings settings;

    private List<Object> arguments = List.of();
    private List<CheckedDevice> devices = List.of();
    private KernelTimeline timeline = new KernelTimeline(0);

    private GpusChild(String[] args) {
        code = new StudentCode(Path.of(args[0]), PROVIDED, UnaryOperator.identity());
        entry = args[1];
        settings = Boolean.parseBoolean(args[args.length - 1])
                ? Settings.defaults().withSimulation()
                : Settings.defaults();
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        CallChild.serve(new GpusChild(args));
    }

    @Override
    public void load(Invocation call) {
        arguments = call.arguments();
        Shape shape = MatmulCall.of(arguments).shape();
        int count = call.workers();
        devices.forEach(CheckedDevice::close);
        long mostFloats = 2 * shape.bytes() / Float.BYTES;
        timeline = new KernelTimeline(count);
        devices = CheckedDevice.onGpu(() -> IntStream.range(0, count)
                .mapToObj(number ->
                        new CheckedDevice(number, Gpu.of(settings, number % Gpu.count(settings)), mostFloats, timeline))
                .toList());
    }

    @Override
    public int @Nullable [] run() throws Throwable {
        MethodHandle multiply = code.staticMethod(entry, "multiply", TYPE)
                .orElseThrow(() -> new Refusal("The class " + entry + " lacks the method that the grader calls.\n"
                        + "static int[] multiply(int m, int n, int k,\n"
                        + "        float[] a, float[] b, float[] c, Device[] gpus)"));
        MatmulCall call = MatmulCall.of(arguments);
        Shape shape = call.shape();
        int[] minima = (int[]) multiply.invokeExact(
                shape.m(), shape.n(), shape.k(), call.a(), call.b(), call.c(), devices.toArray(Device[]::new));
        long needed = (long) call.c().length * shape.k();
        if (timeline.work() < needed) {
            throw new Mishap(
                    "Its kernels do " + timeline.work() + " of the " + needed
                            + " multiplications. Every row of C must be made on a GPU.",
                    false);
        }
        return minima;
    }

    /** It always counts, since that costs nothing here. */
    @Override
    public String answer(List<String> words) {
        return timeline.work() + " " + timeline.span() + " " + timeline.hint();
    }
}
