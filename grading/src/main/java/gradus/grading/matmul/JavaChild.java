package gradus.grading.matmul;

import gradus.grading.call.CallChild;
import gradus.grading.call.ThreadedMethod;
import gradus.grading.instrument.WorkUnit;
import java.io.IOException;
import java.nio.file.Path;

/** Makes a {@link MatmulCall} on threads, whose work is counted in multiplications. */
public final class JavaChild {
    private JavaChild() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        CallChild.serve(new ThreadedMethod(Path.of(args[0]), args[1], WorkUnit.MULTIPLICATION));
    }
}
