package gradus.grading.call;

import gradus.grading.child.ChildLoop.Mishap;
import gradus.grading.child.StudentCode;
import gradus.grading.instrument.Instrumenter;
import gradus.grading.instrument.WorkUnit;
import gradus.grading.schedule.CallSize;
import gradus.grading.schedule.CodeHooks;
import gradus.grading.schedule.ScheduledCalls;
import gradus.grading.schedule.jdk.ThreadHooks;
import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Calls a static method whose last parameter, which it may leave out, is {@code int threads}. */
public final class ThreadedMethod implements Callee {
    private final StudentCode code;
    private final String entry;
    private final WorkUnit unit;
    private final @Nullable ScheduledCalls scheduled;
    private final AtomicReference<@Nullable Throwable> uncaught = new AtomicReference<>();

    /** By whether the sequential version is wanted. */
    private final Map<Boolean, MethodHandle> methods = new HashMap<>();

    private @Nullable Invocation call;
    private @Nullable MethodHandle method;

    /** There is one in a process, since it hears of every thread's uncaught exception. */
    public ThreadedMethod(Path classes, String entry, WorkUnit unit) {
        if (ThreadHooks.areInPlace()) {
            code = new StudentCode(
                    classes, List.of(CodeHooks.class, ThreadHooks.class), new Instrumenter(classes, unit)::rewrite);
            scheduled = new ScheduledCalls();
        } else {
            code = new StudentCode(classes, List.of(), UnaryOperator.identity());
            scheduled = null;
        }
        this.entry = entry;
        this.unit = unit;
        Thread.setDefaultUncaughtExceptionHandler((_, thrown) -> {
            uncaught.compareAndSet(null, thrown);
            System.err.println(StudentCode.describe(thrown)); // In case the other threads now wait for ever.
        });
    }

    /** For a problem file's method. The arguments are those of a JavaLanguage's child. */
    public static void main(String[] args) throws IOException, InterruptedException {
        CallChild.serve(new ThreadedMethod(Path.of(args[0]), args[1], WorkUnit.LOOP_ROUND));
    }

    @Override
    public void load(Invocation next) {
        call = next;
        method = methods.computeIfAbsent(
                next.workers() == Invocation.SEQUENTIAL, sequential -> find(next.signature(), sequential));
    }

    @Override
    public @Nullable Object run() throws Throwable {
        Invocation loaded = Objects.requireNonNull(call);
        uncaught.set(null);
        Object result = scheduled == null ? invoke(loaded) : invokeOn(scheduled, loaded);
        Throwable inAWorker = uncaught.get();
        if (inAWorker != null) {
            throw inAWorker;
        }
        return result;
    }

    @Override
    public void fetch() throws InterruptedException {
        if (scheduled != null) {
            scheduled.settle();
        }
    }

    @Override
    public String answer(List<String> words) {
        return Objects.requireNonNull(scheduled).answer(words);
    }

    private MethodHandle find(Signature signature, boolean sequential) {
        Signature threaded = signature.with(int.class, "threads");
        return signature
                .findIgnoring(int.class, code, entry)
                .filter(_ -> sequential
                        || code.staticMethod(entry, threaded.name(), threaded.type())
                                .isEmpty())
                .orElseGet(() -> threaded.find(code, entry));
    }

    private @Nullable Object invoke(Invocation loaded) throws Throwable {
        List<Object> arguments = new ArrayList<>(loaded.arguments());
        arguments.add(Math.max(1, loaded.workers()));
        return Objects.requireNonNull(method).invokeWithArguments(arguments);
    }

    private @Nullable Object invokeOn(ScheduledCalls calls, Invocation loaded) throws Throwable {
        AtomicReference<@Nullable Object> result = new AtomicReference<>();
        // A product's work is known exactly, so what its last argument, C, does not need can be told apart.
        float[] product =
                unit == WorkUnit.MULTIPLICATION ? (float[]) loaded.arguments().getLast() : null;
        try {
            calls.run(new CallSize(loaded.work(), loaded.cells()), product, () -> result.set(invoke(loaded)));
        } catch (ScheduledCalls.Stuck stuck) {
            Throwable cause = uncaught.get();
            throw Mishap.stuck(stuck.getMessage()
                    + (cause == null ? "" : "\nA thread had ended with " + StudentCode.describe(cause)));
        }
        return result.get();
    }
}
