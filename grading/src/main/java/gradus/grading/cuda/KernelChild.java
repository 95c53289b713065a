package gradus.grading.cuda;

import gradus.core.BadInputException;
import gradus.core.RunFailedException;
import gradus.core.Settings;
import gradus.core.UnavailableException;
import gradus.core.matmul.CellKey;
import gradus.core.matmul.Shape;
import gradus.cuda.matmul.OutsideKernel;
import gradus.cuda.matmul.TiledKernel;
import gradus.gpu.Gpu;
import gradus.grading.child.ChildLoop.Mishap;
import gradus.grading.child.ChildLoop.Refusal;
import gradus.grading.matmul.MatmulChild;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Launches a submission's kernel. The argument is the file of its machine code. */
final class KernelChild implements MatmulChild.Multiplier {
    private final Path code;
    private @Nullable TiledKernel kernel;
    private @Nullable GuardedProduct product;

    private KernelChild(Path code) {
        this.code = code;
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        MatmulChild.serve(new KernelChild(Path.of(args[0])));
    }

    @Override
    public void load(Shape shape, int threads, float[] a, float[] b, float[] c) throws IOException {
        if (product != null) {
            product.close();
        }
        try {
            product = new GuardedProduct(Gpu.of(Settings.defaults()), shape, a, b, c);
        } catch (RunFailedException | BadInputException e) {
            // No kernel has had a part in this: the GPU is full, busy or broken.
            throw new UnavailableException(String.valueOf(e.getMessage()));
        }
        if (kernel == null) {
            try {
                kernel = OutsideKernel.load(Gpu.of(Settings.defaults()), Files.readAllBytes(code), "matmul");
            } catch (RunFailedException e) {
                throw new Refusal("It has no kernel that the grader can launch. " + e.getMessage()
                        + "\nextern \"C\" __constant__ Tiling matmul_tiling = {rows, cols, threads};"
                        + "\nextern \"C\" __global__ void matmul(Product p)");
            }
        }
    }

    @Override
    public int[] run() {
        try {
            long[] keys = Objects.requireNonNull(product).multiply(Objects.requireNonNull(kernel));
            return Arrays.stream(keys).mapToInt(CellKey::index).toArray();
        } catch (RunFailedException e) {
            // After a fault, no call of this process reaches the GPU again.
            String fault = String.valueOf(e.getMessage()).replaceFirst(" After a kernel's fault.*", "");
            throw new Mishap(fault + " " + advice(fault), true);
        }
    }

    @Override
    public void fetch() {
        Objects.requireNonNull(product).fetch().ifPresent(overrun -> {
            throw new Mishap(
                    "It wrote " + overrun + ". A tile may overhang the edge, so test the row and the column.", false);
        });
    }

    private static String advice(String fault) {
        return fault.contains("launching")
                ? "Do the threads of matmul_tiling fit the kernel's registers and __launch_bounds__?"
                : "Look for an index beyond a matrix or a shared array; compute-sanitizer shows the line.";
    }
}
