package gradus.cuda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import gradus.core.Settings;
import gradus.core.UnavailableException;
import gradus.core.matmul.Matmul;
import gradus.core.matmul.Shape;
import gradus.cuda.matmul.Gpus;
import gradus.gpu.Gpu;
import gradus.gpu.NvidiaDriver;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class AvailabilityTest {

    @ParameterizedTest
    @MethodSource("gradus.cuda.GpuVariantsTest#variants")
    void withoutADriverAVariantGivesTheCauseAndTheCure(String name) {
        assumeNoDriver();
        assertThatThrownBy(() -> Matmul.prepare(name, Shape.square(2), Settings.defaults()))
                .isInstanceOf(UnavailableException.class)
                .hasMessageStartingWith(name + " cannot run here: NVIDIA driver not found.")
                .hasMessageContaining("nvidia.com/drivers");
    }

    @Test
    void withoutADriverTheInstallationHasNoDevices() {
        assumeNoDriver();
        CudaInstallation installation = CudaInstallation.inspect();
        assertThat(installation.driver().usable()).isFalse();
        assertThat(installation.driver().detail()).startsWith("NVIDIA driver not found");
        assertThat(installation.devices()).isEmpty();
    }

    @Test
    @Tag("gpu")
    void withAGpuTheInstallationDescribesIt() {
        String name = Gpus.first().name();
        CudaInstallation installation = CudaInstallation.inspect();
        assertThat(installation.driver().detail()).matches("CUDA \\d+\\.\\d+");
        assertThat(installation.nvrtc().usable()).isTrue();
        Gpu device = installation.devices().getFirst();
        assertThat(device.name()).isEqualTo(name).doesNotContain("\0");
        assertThat(device.memoryBytes()).isGreaterThan(1 << 30);
        assertThat(installation.peersOf(device)).doesNotContain(0);
    }

    @Test
    @Tag("gpu")
    void aGpuThatIsNotThereIsAnObstacle() {
        assertThat(Gpus.variant("cuda").obstacle(Settings.defaults().withDevices(List.of(99))))
                .hasValueSatisfying(obstacle -> assertThat(obstacle).startsWith("there is no GPU 99."));
    }

    private static void assumeNoDriver() {
        assumeTrue(NvidiaDriver.obstacle().orElse("").contains("not found"), "this machine has an NVIDIA driver");
    }
}
