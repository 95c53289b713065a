package gradus.gpu;

import static org.assertj.core.api.Assertions.assertThat;

import gradus.core.GradusException;
import gradus.core.RunFailedException;
import gradus.core.UnavailableException;
import org.junit.jupiter.api.Test;

class DriverErrorsTest {

    @Test
    void ptxThatIsNewerThanTheDriverNamesTheNvrtcToInstall() {
        assertThat(failure(222))
                .isInstanceOf(UnavailableException.class)
                .hasMessageContainingAll("NVRTC is newer than the driver", "Update the driver", "cuda-nvrtc=12.2");
    }

    @Test
    void aDisplaysWatchdogIsNamed() {
        assertThat(failure(702))
                .isInstanceOf(RunFailedException.class)
                .hasMessageContainingAll("watchdog", "smaller size", "--devices");
    }

    @Test
    void exclusiveModeIsTheMachinesFault() {
        assertThat(failure(46))
                .isInstanceOf(UnavailableException.class)
                .hasMessageContainingAll("exclusive mode", "End the other process", "one rank for each GPU");
    }

    @Test
    void anyOtherErrorKeepsTheDriversWords() {
        assertThat(failure(1)).hasMessage("The GPU failed while working: its words.");
    }

    private static GradusException failure(int status) {
        return DriverErrors.of(status, "its words", "working", new Version(12, 2));
    }
}
