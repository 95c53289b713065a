package gradus.cuda.cublas;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import gradus.core.Settings;
import gradus.core.matmul.MatmulJob;
import gradus.core.matmul.MatmulVariant;
import gradus.core.matmul.Shape;
import gradus.cuda.matmul.Gpus;
import gradus.cuda.matmul.Multiplier;
import gradus.gpu.CudaToolkit;
import gradus.harness.matmul.Conformance;
import gradus.platform.NativeLibrary;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the JCublas path: on cuBLAS 12 if that is what there is, or else on a stand-in that forwards to 13. */
@Tag("gpu")
class JcublasTest {

    @Test
    void conforms(@TempDir Path folder) throws Exception {
        var _ = Gpus.variant("cublas");
        CublasLibrary installed = CublasLibrary.find().orElseThrow();
        CublasLibrary twelve = installed.version().major() == 12 ? installed : standIn(folder, installed);
        MatmulVariant variant = new Cublas() {
            @Override
            public Multiplier.Factory multiplier() {
                return twelve;
            }
        };

        try (MatmulJob job = variant.prepare(Shape.square(1), Settings.defaults())) {
            assertThat(job.detail().orElseThrow()).endsWith("through JCublas");
        }
        Conformance.assertPasses(variant, Settings.defaults());
    }

    private static CublasLibrary standIn(Path folder, CublasLibrary real) throws IOException, InterruptedException {
        assumeFalse(CudaToolkit.WINDOWS, "the stand-in is a Linux library");
        try (InputStream source = JcublasTest.class.getResourceAsStream("/gradus/cuda/cublas12.c")) {
            Files.copy(source, folder.resolve("cublas12.c"));
        }
        // JCublas asks for its symbols by a version that has the library's name.
        String command = "cc -shared -fPIC -Wl,-soname,libcublas.so.12,--default-symver cublas12.c -o libcublas.so.12";
        ProcessBuilder compiler = new ProcessBuilder(command.split(" ", -1)).directory(folder.toFile());
        compiler.command().add("-DCUBLAS_13=\"" + real.location() + "\"");
        try {
            assertThat(compiler.inheritIO().start().waitFor()).isZero();
        } catch (IOException e) {
            abort("the stand-in needs a C compiler: " + e.getMessage());
        }
        return new CublasLibrary(
                NativeLibrary.open(folder.resolve("libcublas.so.12").toString()).orElseThrow());
    }
}
