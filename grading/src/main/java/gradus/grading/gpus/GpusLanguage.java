package gradus.grading.gpus;

import gradus.core.Settings;
import gradus.core.Tier;
import gradus.course.Device;
import gradus.gpu.Gpu;
import gradus.grading.assignment.JavaLanguage;
import gradus.grading.assignment.Language;
import gradus.grading.assignment.Workbench;
import gradus.grading.cuda.CudaLanguage;
import gradus.grading.cuda.GpuAccess;
import gradus.grading.sandbox.Child;
import gradus.grading.sandbox.SandboxLimits;
import java.io.IOException;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Java host code against {@link Device}. The kernel is Gradus's own, so a student's mistake in a kernel costs nothing here. */
public final class GpusLanguage implements Language {
    private final JavaLanguage java = new JavaLanguage(GpusChild.class, "multiply", GpusChild.PROVIDED);
    private final Language cuda = CudaLanguage.ofMatmul();

    @Override
    public Tier tier() {
        return Tier.MULTI_GPU;
    }

    @Override
    public Optional<String> obstacle() {
        return cuda.obstacle();
    }

    @Override
    public Optional<String> timingObstacle() {
        return cuda.timingObstacle()
                .or(() -> Optional.of("speed needs two real GPUs, and this machine has one")
                        .filter(_ -> Gpu.count(Settings.defaults()) < 2));
    }

    @Override
    public SandboxLimits limits(SandboxLimits stated) {
        return cuda.limits(stated);
    }

    @Override
    public Optional<String> remark(Supplier<Child> running) {
        return Optional.of(
                isSimulated()
                        ? "Judged on simulated GPUs, since this machine has no real one."
                        : timingObstacle().isPresent()
                                ? "Judged on one real GPU, which stood in for all."
                                : "Judged on real GPUs.");
    }

    @Override
    public Program build(Workbench bench) throws IOException {
        Program program = java.build(bench);
        String[] arguments = Stream.concat(
                        program.launch().arguments().stream(), Stream.of(String.valueOf(isSimulated())))
                .toArray(String[]::new);
        return new Program(GpuAccess.launch(GpusChild.class, arguments), program.uses());
    }

    private static boolean isSimulated() {
        return Gpu.hardwareObstacle(Settings.defaults()).isPresent();
    }
}
