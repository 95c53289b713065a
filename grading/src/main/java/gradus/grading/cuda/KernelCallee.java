package gradus.grading.cuda;

import com.fasterxml.jackson.databind.json.JsonMapper;
import gradus.core.BadInputException;
import gradus.core.RunFailedException;
import gradus.core.Settings;
import gradus.core.UnavailableException;
import gradus.core.Words;
import gradus.gpu.Gpu;
import gradus.gpu.Kernel;
import gradus.gpu.KernelCounts;
import gradus.gpu.Simulator;
import gradus.grading.assignment.CountedProblem;
import gradus.grading.assignment.GpuMeasure;
import gradus.grading.call.Callee;
import gradus.grading.call.Invocation;
import gradus.grading.call.NumberArrays;
import gradus.grading.call.Signature.Parameter;
import gradus.grading.child.ChildLoop.Mishap;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;

/**
 * A submission's compiled kernel as the code under test. A subclass says how its interface launches the kernel.
 *
 * <p>Answers come from the GPU if the machine has one, and the simulated GPU then checks the small cases for races.
 * Without one, the simulated GPU does both.
 */
abstract class KernelCallee implements Callee {
    /** The files that {@link CudaLanguage} leaves in the child's folder. There is machine code only if there is a GPU. */
    static final String PTX = "kernel.ptx", MACHINE_CODE = "kernel.cubin";

    /** The request for a sentence on where the cases ran. */
    static final String WHERE = "where";

    /** Under a minute. A kernel that needs more may well be right, so its points are withheld. */
    private static final long MOST_STEPS = 150_000_000;

    /** A few seconds, so that the race check fits in a time limit that was set for a GPU. */
    private static final long RACE_CHECK_STEPS = 8_000_000;

    private static final long STEPS_OF_ANY_BLOCK = 2_000_000;

    /** One call's launch, with all that it needs already on the GPU. */
    interface Launcher {
        /** Launches, waits, and returns the call's result, if it has one. */
        @Nullable
        Object launch();
    }

    /** @param asGiven the call with copies of its outputs, since the simulated GPU may run it again after a fetch */
    private record Loaded(GuardedArrays arrays, Launcher launcher, Invocation asGiven, double blockSteps) {}

    final Path folder;
    private final boolean hasGpu;

    /** A size that has passed the race check is not checked again. */
    private final Set<List<Integer>> checkedSizes = new HashSet<>();

    private String notChecked = "";
    private @Nullable Loaded loaded;

    KernelCallee(Path folder) {
        this.folder = folder;
        hasGpu = Files.exists(folder.resolve(MACHINE_CODE));
    }

    /** Throws a Refusal if the submission has no kernel of the interface's form. */
    abstract Launcher prepare(Invocation call, GuardedArrays arrays);

    /** More warp instructions than any right kernel needs in one block. */
    abstract double blockSteps(Invocation call, Gpu gpu);

    /** What feedback calls an array parameter. */
    String nameOf(Parameter array) {
        return array.name();
    }

    /** Throws RunFailedException if the code has no such kernel. */
    final Kernel kernel(Gpu gpu, String name) {
        return gpu.kernel(
                Uncheck.apply(Files::readAllBytes, folder.resolve(gpu.isSimulated() ? PTX : MACHINE_CODE)), name);
    }

    @Override
    public final void load(Invocation call) {
        if (loaded != null) {
            loaded.arrays.close();
            loaded = null;
        }
        Gpu gpu = gpu(!hasGpu);
        GuardedArrays arrays = new GuardedArrays(gpu, call, this::nameOf);
        List<Object> asGiven = new ArrayList<>(call.arguments());
        call.signature().arrays(true).forEach(at -> asGiven.set(at, NumberArrays.copyOf(asGiven.get(at))));
        loaded = new Loaded(arrays, prepare(call, arrays), call.with(asGiven), blockSteps(call, gpu));
    }

    /** Turns a kernel's fault into the student's. */
    @Override
    public final @Nullable Object run() {
        try {
            if (!hasGpu) {
                limit(MOST_STEPS);
            }
            return loaded().launcher.launch();
        } catch (RunFailedException e) {
            String fault = String.valueOf(e.getMessage()).replaceFirst(" After a kernel's fault.*", "");
            if (fault.contains("launching")) {
                throw new Mishap(
                        fault + " Do the block's threads fit the kernel's registers and __launch_bounds__?", hasGpu);
            }
            // After a fault, no call of this process reaches the real GPU again.
            throw hasGpu ? new Mishap(explained(fault), true) : mishap(fault);
        }
    }

    @Override
    public final void fetch() {
        loaded().arrays.fetch().ifPresent(overrun -> {
            String fault = "It wrote " + overrun + ". The last blocks may overhang the edge, so test each index.";
            throw new Mishap(explained(fault), false);
        });
        if (hasGpu && !checkedSizes.contains(loaded().asGiven.size())) {
            simulatedFault().ifPresent(race -> {
                throw mishap(race);
            });
        }
    }

    /** Answers {@link CountedProblem#COUNTS}, for the latest call, or {@link #WHERE}. */
    @Override
    public final String answer(List<String> words) {
        if (words.getFirst().equals(WHERE)) {
            return !hasGpu
                    ? "Judged on the simulated GPU, since this machine has no real one."
                    : notChecked.isEmpty()
                            ? "Judged on the GPU, and the small cases on the simulated GPU too, for races."
                            : "Judged on the GPU, without a full check for races. " + notChecked;
        }
        try {
            return new JsonMapper()
                    .valueToTree(withBusiestLines(simulate(MOST_STEPS)))
                    .toString();
        } catch (RunFailedException e) {
            throw mishap(String.valueOf(e.getMessage()));
        }
    }

    static Gpu gpu(boolean simulated) {
        return Gpu.of(simulated ? Settings.defaults().withSimulation() : Settings.defaults());
    }

    /** Adds the source line to a fault that the real GPU has shown, if the simulated one can find it. */
    private String explained(String fault) {
        String otherwise = "Look for an index beyond an array; compute-sanitizer shows the line.";
        return fault + " " + simulatedFault().map(KernelCallee::withoutPreamble).orElse(otherwise);
    }

    private Optional<String> simulatedFault() {
        if (loaded().asGiven.work() > RACE_CHECK_STEPS * 32) {
            return Optional.empty();
        }
        try {
            var _ = simulate(RACE_CHECK_STEPS);
        } catch (RunFailedException e) {
            return Optional.of(String.valueOf(e.getMessage()));
        } catch (UnavailableException | BadInputException e) {
            // The real GPU's answer stands. A large case is expected to be too long, but a missing instruction is news.
            String why = String.valueOf(e.getMessage());
            notChecked = checkedSizes.isEmpty() || why.contains("lacks") ? why : notChecked;
        }
        checkedSizes.add(loaded().asGiven.size());
        return Optional.empty();
    }

    private KernelCounts simulate(long mostSteps) {
        if (!Files.exists(folder.resolve(PTX))) {
            throw new UnavailableException(
                    "The kernel does not compile for the simulated GPU, which lacks what came after compute capability "
                            + Simulator.CAPABILITY + ".");
        }
        limit(mostSteps);
        try (GuardedArrays arrays = new GuardedArrays(gpu(true), loaded().asGiven, this::nameOf)) {
            var _ = prepare(loaded().asGiven, arrays).launch();
        }
        return Simulator.get().takeCounts().getLast();
    }

    private void limit(long mostSteps) {
        var _ = Simulator.get().takeCounts();
        Simulator.get().limitSteps(STEPS_OF_ANY_BLOCK + (long) Math.min(loaded().blockSteps, MOST_STEPS), mostSteps);
    }

    private Loaded loaded() {
        return Objects.requireNonNull(loaded);
    }

    /** A reason has room for one long sentence, so the cure goes on lines of its own. */
    private static Mishap mishap(String fault) {
        String[] parts = withoutPreamble(fault).split("(?<=\\.) ", 2);
        String cure = parts.length == 1 ? "" : "\n" + String.join("\n", Words.wrap(parts[1], 72));
        return new Mishap(parts[0] + cure, false);
    }

    private static String withoutPreamble(String fault) {
        return fault.replaceFirst("^The simulated GPU stopped the kernel \\w+\\. ", "");
    }

    /** A reply has room for a few lines only. */
    private static KernelCounts withBusiestLines(KernelCounts all) {
        List<KernelCounts.Line> busiest = Arrays.stream(GpuMeasure.values())
                .flatMap(measure ->
                        all.lines().stream().max(Comparator.comparingLong(line -> measure.of(line.counts()))).stream())
                .distinct()
                .toList();
        return new KernelCounts(all.kernel(), all.launches(), all.counts(), busiest);
    }
}
