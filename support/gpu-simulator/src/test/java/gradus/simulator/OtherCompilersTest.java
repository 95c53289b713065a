package gradus.simulator;

import static org.junit.jupiter.api.Assumptions.abort;

import gradus.gpu.CommandCompiler;
import gradus.gpu.Gpu;
import gradus.gpu.Kernel;
import gradus.gpu.KernelCompiler;
import gradus.gpu.KernelSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;

/** The same kernels as nvcc and clang++ compile them, where those are installed. */
@Tag("slow")
class OtherCompilersTest {
    private static final Map<List<String>, byte[]> PTX = new HashMap<>();

    private static Kernel compile(String program, String file, Gpu gpu, String name) {
        byte[] ptx = PTX.computeIfAbsent(List.of(program, file), _ -> {
            Map<String, String> environment = Map.of("PATH", System.getenv("PATH"), KernelCompiler.VARIABLE, program);
            return CommandCompiler.find(environment)
                    .orElseGet(() -> abort(program + " is not on the path"))
                    .compile(KernelSource.load(file), "compute_80");
        });
        return gpu.kernel(ptx, name);
    }

    @Nested
    class RightWithNvcc extends RightKernelsTest {
        @Override
        Kernel kernel(Gpu gpu, String name) {
            return compile("nvcc", "right.cu", gpu, name);
        }
    }

    @Nested
    class FaultyWithNvcc extends FaultyKernelsTest {
        @Override
        Kernel kernel(Gpu gpu, String name) {
            return compile("nvcc", "faulty.cu", gpu, name);
        }
    }

    @Nested
    class RightWithClang extends RightKernelsTest {
        @Override
        Kernel kernel(Gpu gpu, String name) {
            return compile("clang++", "right.cu", gpu, name);
        }
    }

    @Nested
    class FaultyWithClang extends FaultyKernelsTest {
        @Override
        Kernel kernel(Gpu gpu, String name) {
            return compile("clang++", "faulty.cu", gpu, name);
        }
    }
}
