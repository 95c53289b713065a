package gradus.cuda;

import static org.assertj.core.api.Assertions.assertThat;

import gradus.core.Settings;
import gradus.cuda.matmul.Gpus;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("gpu")
class GpuPeakTest {
    @Test
    void theMeasuredPeakDoesNotPassWhatTheCoresCanDo() {
        double limit = Gpus.first().peakFlops() / 1e9;
        // A consumer card can boost past the clock rate that it states. A loop that was optimised away is far over.
        assertThat(new GpuPeak().gflops(Settings.defaults())).isPositive().isLessThan(1.5 * limit);
    }
}
