package gradus.grading.cuda;

import gradus.gpu.Gpu;
import gradus.grading.call.Callee;
import gradus.grading.call.Invocation;
import gradus.grading.call.NumberArrays;
import gradus.grading.call.Signature.Parameter;
import gradus.grading.child.ChildLoop.Mishap;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A submission's kernel as the code under test. A subclass says how its interface launches the kernel. */
abstract class KernelCallee implements Callee {
    /** One call's launch, with all that it needs already on the GPU. */
    interface Launcher {
        /** Launches, waits, and returns the call's result, if it has one. */
        @Nullable
        Object launch();
    }

    private record Loaded(GuardedArrays arrays, Launcher launcher, SubmittedKernel.Call call) {}

    final SubmittedKernel kernel;
    private @Nullable Loaded loaded;

    KernelCallee(Path folder, String name) {
        kernel = new SubmittedKernel(folder, name);
    }

    /** Throws a Refusal if the submission has no kernel of the interface's form. */
    abstract Launcher prepare(Invocation call, GuardedArrays arrays);

    /** More warp instructions than any right kernel needs in one block. */
    abstract double blockSteps(Invocation call);

    /** What feedback calls an array parameter. */
    String nameOf(Parameter array) {
        return array.name();
    }

    @Override
    public final void load(Invocation call) {
        if (loaded != null) {
            loaded.arrays.close();
            loaded = null;
        }
        GuardedArrays arrays = upload(kernel.gpu(), call);
        Launcher launcher = prepare(call, arrays);
        // The simulated GPU may run the call again, once the outputs have been fetched over their first values.
        List<Object> asGiven = new ArrayList<>(call.arguments());
        call.signature().arrays(true).forEach(at -> asGiven.set(at, NumberArrays.copyOf(asGiven.get(at))));
        Invocation again = call.with(asGiven, call.workers());
        loaded = new Loaded(
                arrays,
                launcher,
                new SubmittedKernel.Call(call.size().toString(), (double) call.work(), blockSteps(call), gpu -> {
                    try (GuardedArrays simulated = upload(gpu, again)) {
                        var _ = prepare(again, simulated).launch();
                    }
                }));
    }

    @Override
    public final @Nullable Object run() {
        return kernel.run(
                        loaded().call,
                        () -> Optional.ofNullable(loaded().launcher.launch()))
                .orElse(null);
    }

    @Override
    public final void fetch() {
        loaded().arrays.fetch().ifPresent(overrun -> {
            String fault = "It wrote " + overrun + ". The last blocks may overhang the edge, so test each index.";
            throw new Mishap(kernel.explained(fault, loaded().call), false);
        });
        kernel.checkForRaces(loaded().call);
    }

    @Override
    public final String answer(List<String> words) {
        return kernel.answer(words.getFirst(), () -> loaded().call);
    }

    private GuardedArrays upload(Gpu gpu, Invocation call) {
        return new GuardedArrays(
                gpu,
                call.signature().parameters().stream()
                        .filter(each -> each.type().isArray())
                        .map(this::nameOf)
                        .toList(),
                call.arguments().stream()
                        .filter(each -> each.getClass().isArray())
                        .toList());
    }

    private Loaded loaded() {
        return Objects.requireNonNull(loaded);
    }
}
