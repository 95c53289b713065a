package gradus.grading.gpus;

import gradus.core.Settings;
import gradus.course.Device;
import gradus.gpu.Gpu;
import gradus.grading.call.CallChild;
import gradus.grading.call.Callee;
import gradus.grading.call.Invocation;
import gradus.grading.child.ChildLoop.Mishap;
import gradus.grading.child.StudentCode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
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

    private final StudentCode code;
    private final String entry;
    private final Settings settings;

    private @Nullable Invocation loaded;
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
        loaded = call;
        int count = call.workers();
        devices.forEach(CheckedDevice::close);
        long mostFloats = 2 * call.cells();
        timeline = new KernelTimeline(count);
        devices = CheckedDevice.onGpu(() -> IntStream.range(0, count)
                .mapToObj(number ->
                        new CheckedDevice(number, Gpu.of(settings, number % Gpu.count(settings)), mostFloats, timeline))
                .toList());
    }

    @Override
    public @Nullable Object run() throws Throwable {
        Invocation call = Objects.requireNonNull(loaded);
        List<Object> arguments = new ArrayList<>(call.arguments());
        arguments.add(devices.toArray(Device[]::new));
        Object minima =
                call.signature().with(Device[].class, "gpus").find(code, entry).invokeWithArguments(arguments);
        long needed = call.work();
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
