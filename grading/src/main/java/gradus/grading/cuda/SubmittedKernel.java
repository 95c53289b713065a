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
import gradus.grading.child.ChildLoop.Mishap;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * A submission's compiled kernel, in the child of any CUDA interface. Answers come from the GPU if the machine has
 * one, and the simulated GPU then checks the small cases for races. Without one, the simulated GPU does both.
 */
public final class SubmittedKernel {
    /** The files that {@link CudaLanguage} leaves in the child's folder. There is machine code only if there is a GPU. */
    static final String PTX = "kernel.ptx", MACHINE_CODE = "kernel.cubin";

    /** The request for a sentence on where the cases ran. */
    static final String WHERE = "where";

    /** Under a minute. A kernel that needs more may well be right, so its points are withheld. */
    private static final long MOST_STEPS = 150_000_000;

    /** A few seconds, so that the race check fits in a time limit that was set for a GPU. */
    private static final long RACE_CHECK_STEPS = 8_000_000;

    private static final long STEPS_OF_ANY_BLOCK = 2_000_000;

    /**
     * One call of the kernel, for the simulated GPU.
     *
     * @param size such as "256x256x256". A size that has passed the race check is not checked again
     * @param operations about how many the whole call has, such as multiply-adds
     * @param blockSteps more warp instructions than any right kernel needs in one block
     * @param body allocates, uploads, launches and waits
     */
    public record Call(String size, double operations, double blockSteps, Consumer<Gpu> body) {}

    private final Path folder;
    private final String name;
    private final boolean hasGpu;
    private final Map<Gpu, Kernel> loaded = new HashMap<>();
    private final Set<String> checkedSizes = new HashSet<>();
    private String notChecked = "";

    public SubmittedKernel(Path folder, String name) {
        this.folder = folder;
        this.name = name;
        hasGpu = Files.exists(folder.resolve(MACHINE_CODE));
    }

    /** The GPU, real or simulated, that gives the answers. */
    public Gpu gpu() {
        return hasGpu ? Gpu.of(Settings.defaults()) : simulatedGpu();
    }

    /** Throws RunFailedException if the code has no such kernel. */
    public Kernel on(Gpu gpu) {
        return loaded.computeIfAbsent(gpu, _ -> {
            try {
                return gpu.kernel(Files.readAllBytes(folder.resolve(gpu.isSimulated() ? PTX : MACHINE_CODE)), name);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    /** Runs {@code launch}, which makes the call on {@link #gpu}, and turns a kernel's fault into the student's. */
    public <T> T run(Call call, Supplier<T> launch) {
        try {
            if (!hasGpu) {
                limit(call, MOST_STEPS);
            }
            return launch.get();
        } catch (RunFailedException e) {
            String fault = String.valueOf(e.getMessage()).replaceFirst(" After a kernel's fault.*", "");
            if (fault.contains("launching")) {
                throw new Mishap(
                        fault + " Do the block's threads fit the kernel's registers and __launch_bounds__?", hasGpu);
            }
            // After a fault, no call of this process reaches the real GPU again.
            throw hasGpu ? new Mishap(explained(fault, call), true) : mishap(fault);
        }
    }

    /** With a real GPU, makes the same call on the simulated one, and throws what that finds. */
    public void checkForRaces(Call call) {
        Optional<String> fault = hasGpu && !checkedSizes.contains(call.size) ? faultOf(call) : Optional.empty();
        if (fault.isPresent()) {
            throw mishap(fault.get());
        }
    }

    /** Adds the source line to a fault that the real GPU has shown, if the simulated one can find it. */
    public String explained(String fault, Call call) {
        return fault + " "
                + faultOf(call)
                        .map(SubmittedKernel::withoutPreamble)
                        .orElse("Look for an index beyond an array; compute-sanitizer shows the line.");
    }

    /** Answers {@link CountedProblem#COUNTS}, for the latest call, or {@link #WHERE}. */
    public String answer(String request, Supplier<Call> latest) {
        if (!request.equals(CountedProblem.COUNTS)) {
            return !hasGpu
                    ? "Judged on the simulated GPU, since this machine has no real one."
                    : notChecked.isEmpty()
                            ? "Judged on the GPU, and the small cases on the simulated GPU too, for races."
                            : "Judged on the GPU, without a full check for races. " + notChecked;
        }
        try {
            return new JsonMapper()
                    .valueToTree(withBusiestLines(simulate(latest.get(), MOST_STEPS)))
                    .toString();
        } catch (RunFailedException e) {
            throw mishap(String.valueOf(e.getMessage()));
        }
    }

    private Optional<String> faultOf(Call call) {
        if (call.operations > RACE_CHECK_STEPS * 32.0) {
            return Optional.empty();
        }
        try {
            var _ = simulate(call, RACE_CHECK_STEPS);
        } catch (RunFailedException e) {
            return Optional.of(String.valueOf(e.getMessage()));
        } catch (UnavailableException | BadInputException e) {
            // The real GPU's answer stands. A large case is expected to be too long, but a missing instruction is news.
            notChecked =
                    checkedSizes.isEmpty() || String.valueOf(e.getMessage()).contains("lacks")
                            ? String.valueOf(e.getMessage())
                            : notChecked;
        }
        checkedSizes.add(call.size);
        return Optional.empty();
    }

    private KernelCounts simulate(Call call, long mostSteps) {
        if (!Files.exists(folder.resolve(PTX))) {
            throw new UnavailableException(
                    "The kernel does not compile for the simulated GPU, which lacks what came after compute capability "
                            + Simulator.CAPABILITY + ".");
        }
        limit(call, mostSteps);
        call.body.accept(simulatedGpu());
        return Simulator.get().takeCounts().getLast();
    }

    private static void limit(Call call, long mostSteps) {
        var _ = Simulator.get().takeCounts();
        Simulator.get().limitSteps(STEPS_OF_ANY_BLOCK + (long) Math.min(call.blockSteps, MOST_STEPS), mostSteps);
    }

    private static Gpu simulatedGpu() {
        return Gpu.of(Settings.defaults().withSimulation());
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
