package gradus.grading.cuda;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import gradus.core.RunFailedException;
import gradus.core.Words;
import gradus.gpu.Gpu;
import gradus.gpu.GpuStream;
import gradus.gpu.Kernel;
import gradus.grading.call.CallChild;
import gradus.grading.call.Invocation;
import gradus.grading.call.NumberArrays;
import gradus.grading.call.Signature;
import gradus.grading.child.ChildLoop.Refusal;
import java.io.IOException;
import java.lang.reflect.Array;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.function.Uncheck;

/**
 * Launches a kernel that has the name and the parameters of a problem file's method. Its file also has {@code
 * NAME_launch}: the threads of a block, and the elements of the first array that a block is for. The argument is the
 * folder of the compiled code.
 */
final class MethodKernelChild extends KernelCallee {
    private static final int MOST_THREADS = 1024;

    /** So that a large input has many blocks, whatever one block would gain in the counts. */
    private static final int MOST_ELEMENTS = 1 << 16;

    private static final Pattern PTX_PARAMETER = Pattern.compile("\\.param\\s+\\.[a-z](\\d+)");
    private static final Map<Class<?>, String> C_TYPES = Map.of(
            boolean.class, "bool", byte.class, "signed char", char.class, "unsigned short", long.class, "long long");

    private record Launchable(Kernel kernel, int threads, int elements) {}

    private final Map<Gpu, Launchable> launchable = new HashMap<>();

    private MethodKernelChild(Path folder) {
        super(folder);
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        CallChild.serve(new MethodKernelChild(Path.of(args[0])));
    }

    @Override
    Launcher prepare(Invocation call, GuardedArrays arrays) {
        Launchable found = launchable.computeIfAbsent(arrays.arena().gpu(), gpu -> find(gpu, call.signature()));
        List<Integer> lengths = new ArrayList<>();
        Object[] arguments = call.arguments().toArray();
        for (int at = 0; at < arguments.length; at++) {
            if (arguments[at].getClass().isArray()) {
                lengths.add(Array.getLength(arguments[at]));
                arguments[at] = arrays.address(lengths.size() - 1);
            }
        }
        int blocks = Math.max(1, Math.ceilDiv(lengths.getFirst(), found.elements));
        GpuStream stream = arrays.arena().stream();
        return () -> {
            found.kernel.launch(stream, blocks, found.threads, arguments);
            arrays.arena().await("running the kernel");
            return null;
        };
    }

    /** Enough for one lane to do all the work. */
    @Override
    double blockSteps(Invocation call, Gpu gpu) {
        return 200.0 * (call.work() + call.cells());
    }

    private Launchable find(Gpu gpu, Signature signature) {
        String name = signature.name();
        try {
            Kernel found = kernel(gpu, name);
            int[] launch = found.constants(name + "_launch");
            if (launch.length != 2
                    || launch[0] < 1
                    || launch[0] > MOST_THREADS
                    || launch[1] < 1
                    || launch[1] > MOST_ELEMENTS) {
                throw refusal(
                        signature,
                        name + "_launch must give a block 1 to " + MOST_THREADS + " threads, and 1 to " + MOST_ELEMENTS
                                + " elements.");
            }
            if (!takes(signature)) {
                throw refusal(signature, "Its parameters are not those of the problem.");
            }
            return new Launchable(found, launch[0], launch[1]);
        } catch (RunFailedException e) {
            throw refusal(signature, String.valueOf(e.getMessage()));
        }
    }

    /** A real GPU would take other parameters without a word, and read garbage. The PTX has their widths. */
    private boolean takes(Signature signature) {
        Path ptx = folder.resolve(KernelCallee.PTX);
        Matcher entry = Pattern.compile("\\.entry\\s+" + Pattern.quote(signature.name()) + "\\s*\\(([^)]*)\\)")
                .matcher(Files.exists(ptx) ? new String(Uncheck.apply(Files::readAllBytes, ptx), UTF_8) : "");
        List<Integer> bits = signature.parameters().stream()
                .map(each -> each.type().isArray() ? Long.SIZE : Byte.SIZE * NumberArrays.bytesOfElement(each.type()))
                .toList();
        return !entry.find()
                || PTX_PARAMETER
                        .matcher(entry.group(1))
                        .results()
                        .map(width -> Integer.valueOf(width.group(1)))
                        .toList()
                        .equals(bits);
    }

    private static Refusal refusal(Signature signature, String why) {
        String declaration = signature.parameters().stream()
                .map(each -> inC(each.type()) + " " + each.name())
                .collect(joining(", ", "extern \"C\" __global__ void " + signature.name() + "(", ")"));
        return new Refusal("It has no kernel that the grader can launch. " + why
                + "\nextern \"C\" __constant__ int " + signature.name() + "_launch[] = {threads, elements};\n"
                + String.join("\n        ", Words.wrap(declaration, 64)));
    }

    private static String inC(Class<?> type) {
        return type.isArray() ? inC(type.componentType()) + "*" : C_TYPES.getOrDefault(type, type.getName());
    }
}
