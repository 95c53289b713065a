package gradus.grading.cuda;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import gradus.core.BadInputException;
import gradus.core.Settings;
import gradus.core.Tier;
import gradus.core.UnavailableException;
import gradus.gpu.Gpu;
import gradus.grading.assignment.Language;
import gradus.grading.assignment.Workbench;
import gradus.grading.sandbox.Child;
import gradus.grading.sandbox.SandboxLimits;
import gradus.grading.sandbox.SubmissionFailure;
import gradus.grading.sandbox.SubmissionFailure.Cause;
import gradus.platform.FileErrors;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * The entry is a {@code .cu} file with one kernel. A submission has no host code, so the clock can leave the transfers
 * out. The child is given the folder of the compiled code, for {@link KernelCallee}.
 */
public record CudaLanguage(Class<?> child) implements Language {
    private static final int MOST_CODE_BYTES = 16 << 20;

    /** For {@code matmul(Product)} and its {@code matmul_tiling}, written against the same product.cuh as the rungs. */
    public static CudaLanguage ofMatmul() {
        return new CudaLanguage(KernelChild.class);
    }

    /** For a kernel with the name and the parameters of a problem file's method. */
    public static CudaLanguage ofMethod() {
        return new CudaLanguage(MethodKernelChild.class);
    }

    @Override
    public Tier tier() {
        return Tier.GPU;
    }

    @Override
    public List<String> suffixes() {
        return List.of(".cu", ".cuh", ".h");
    }

    /** Without a GPU, the simulated one needs only a compiler. */
    @Override
    public Optional<String> obstacle() {
        return hasGpu() ? Optional.empty() : Gpu.obstacle(Settings.defaults().withSimulation());
    }

    @Override
    public Optional<String> timingObstacle() {
        return hasGpu()
                ? Optional.empty()
                : Optional.of("speed needs a real GPU, and this machine has none that Gradus can use");
    }

    @Override
    public SandboxLimits limits(SandboxLimits stated) {
        return hasGpu() ? stated : stated.whenSimulated();
    }

    @Override
    public Optional<String> remark(Supplier<Child> running) {
        return Optional.of(running.get().call(KernelCallee.WHERE).text());
    }

    @Override
    public void requireTechnique(String word) {
        if (!word.matches(KernelFiles.WORD)) {
            throw new BadInputException(FileErrors.quote(word) + " is not a word of CUDA, such as __shared__.");
        }
    }

    @Override
    public Program build(Workbench bench) throws IOException {
        KernelFiles files = KernelFiles.of(bench.sources(), bench.assignment().entry());
        obstacle().ifPresent(reason -> {
            throw new UnavailableException(reason);
        });
        Path sources = Files.createDirectory(bench.folder().resolve("cuda"));
        files.writeTo(sources);
        compile(bench, sources, files.entry());

        return new Program(GpuAccess.launch(child, bench.folder().toString()), files.words());
    }

    /** In the sandbox, since a few lines of C++ can make a compiler read any file, or never end. */
    private static void compile(Workbench bench, Path sources, String entry) throws IOException {
        try (Child compiler = bench.start(GpuAccess.launch(KernelCompilerChild.class, sources.toString(), entry))) {
            if (hasGpu()) {
                compile(compiler, bench.folder(), KernelCallee.MACHINE_CODE);
            }
            try {
                compile(compiler, bench.folder(), KernelCallee.PTX);
            } catch (SubmissionFailure e) {
                if (!hasGpu()) { // With one, a kernel may use what only that GPU has.
                    throw e;
                }
            }
        } catch (SubmissionFailure e) {
            throw e.how() == Cause.REFUSED
                    ? e
                    : new SubmissionFailure(Cause.REFUSED, "The compiler gave up on it. " + e.reason());
        }
    }

    private static void compile(Child compiler, Path folder, String file) throws IOException {
        MemorySegment exchange = compiler.exchange(MOST_CODE_BYTES);
        int bytes = Integer.parseInt(compiler.call(file).text());
        Files.write(folder.resolve(file), exchange.asSlice(0, bytes).toArray(JAVA_BYTE));
    }

    private static boolean hasGpu() {
        return Gpu.hardwareObstacle(Settings.defaults()).isEmpty();
    }
}
