package gradus.cuda.cublas;

import static org.assertj.core.api.Assertions.assertThat;

import gradus.core.Settings;
import gradus.core.matmul.MatmulJob;
import gradus.core.matmul.Shape;
import gradus.cuda.matmul.Gpus;
import gradus.platform.ChildJvm;
import gradus.platform.ChildProcess;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** cuBLAS reads these variables when it starts, so the product is made in a JVM of its own. */
@Tag("gpu")
class TrueFp32Test {
    private static final int N = 1024;

    /** TF32 keeps 10 bits after the point, and would round this to 1. */
    private static final float ENTRY = 1 + 0x1p-12f;

    @Test
    void theEnvironmentCannotMoveTheYardstickToTheTensorCores() throws IOException {
        var _ = Gpus.variant("cublas");
        ProcessBuilder builder = new ProcessBuilder(ChildJvm.command(Child.class, List.of()));
        builder.environment().put("NVIDIA_TF32_OVERRIDE", "1");
        builder.environment().put("CUBLAS_EMULATE_SINGLE_PRECISION", "1");
        try (ChildProcess child = new ChildProcess(builder, Duration.ZERO)) {
            assertThat(child.awaitExit(Duration.ofMinutes(2))).hasValue(0);
        }
    }

    static final class Child {
        private Child() {}

        public static void main(String[] arguments) {
            float[] a = new float[N * N], b = new float[N * N], c = new float[N * N];
            Arrays.fill(a, ENTRY);
            Arrays.fill(b, 1);
            try (MatmulJob job = new Cublas().prepare(Shape.square(N), Settings.defaults())) {
                assertThat(job.multiply(a, b, c).first().value()).isEqualTo(N * ENTRY);
            }
        }
    }
}
