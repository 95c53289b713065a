package gradus.grading.cuda;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import gradus.core.BadInputException;
import gradus.core.Settings;
import gradus.core.UnavailableException;
import gradus.gpu.Gpu;
import gradus.gpu.Nvrtc;
import gradus.grading.assignment.Language;
import gradus.grading.assignment.Workbench;
import gradus.grading.sandbox.Child;
import gradus.grading.sandbox.SubmissionFailure;
import gradus.grading.sandbox.SubmissionFailure.Cause;
import gradus.platform.FileErrors;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * The entry is a {@code .cu} file with the kernel {@code matmul(Product)} and its {@code matmul_tiling}, written against
 * the same product.cuh as the rungs. A submission has no host code, so the clock can leave the transfers out.
 */
public final class CudaLanguage implements Language {
    private static final int MOST_CODE_BYTES = 16 << 20;

    @Override
    public List<String> suffixes() {
        return List.of(".cu", ".cuh", ".h");
    }

    @Override
    public Optional<String> obstacle() {
        return Gpu.obstacle(Settings.defaults());
    }

    @Override
    public void requireTechnique(String word) {
        if (!word.matches(KernelFiles.WORD)) {
            throw new BadInputException(FileErrors.quote(word) + " is not a word of CUDA, such as __shared__.");
        }
    }

    @Override
    public Program build(Workbench bench) {
        KernelFiles files = KernelFiles.of(bench.sources(), bench.assignment().entry());
        if (Nvrtc.find().isEmpty()) {
            throw new UnavailableException(Nvrtc.missing());
        }
        try {
            Path sources = Files.createDirectory(bench.folder().resolve("cuda"));
            files.writeTo(sources);
            Path code = Files.write(bench.folder().resolve("kernel"), compile(bench, sources, files.entry()));
            obstacle().ifPresent(reason -> {
                throw new UnavailableException(reason + " The kernel compiles.");
            });
            return new Program(GpuAccess.launch(KernelChild.class, code.toString()), files.words());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** In the sandbox, since a few lines of C++ can make a compiler read any file, or never end. */
    private static byte[] compile(Workbench bench, Path sources, String entry) throws IOException {
        try (Child compiler = bench.start(GpuAccess.launch(NvrtcChild.class, sources.toString(), entry))) {
            MemorySegment exchange = compiler.exchange(MOST_CODE_BYTES);
            int bytes = Integer.parseInt(compiler.call("compile").text());
            return exchange.asSlice(0, bytes).toArray(JAVA_BYTE);
        } catch (SubmissionFailure e) {
            throw e.how() == Cause.REFUSED
                    ? e
                    : new SubmissionFailure(Cause.REFUSED, "The compiler gave up on it. " + e.reason());
        }
    }
}
