package gradus.cli.options;

import static gradus.cli.Run.gradus;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import gradus.cli.Run;
import gradus.cli.terminal.ExitStatus;
import gradus.core.GpuFeature;
import gradus.core.Settings;
import gradus.core.Words;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;

class GpuLimitsTest {

    @Test
    void theOptionsReachTheSettings() {
        GpuLimits limits = new GpuLimits();
        new CommandLine(limits)
                .registerConverter(GpuFeature.class, word -> Words.parse(GpuFeature.class, "", word))
                .parseArgs("--sms=24", "--without=bulk-copy,peer-access");

        Settings settings = limits.applyTo(Settings.defaults()).withThreads(1);

        assertThat(settings.multiprocessors()).hasValue(24);
        assertThat(GpuFeature.values()).filteredOn(settings::allows).containsExactly(GpuFeature.NATIVE_CASTS);
    }

    /** Without a GPU the points are skipped, but they are still there. */
    @Test
    void benchSweepsTheRungAndNotItsYardstick() {
        String command = "bench ep --variants cuda,cuda-copy --sms 1,2 --ranks 2 --tokens 3 --budget 0.1 --json";

        JsonNode results = gradus((Object[]) command.split(" ")).json().get("results");

        assertThat(results)
                .map(result -> result.get("variant").asText() + " "
                        + result.path("multiprocessors").asText("all"))
                .containsExactlyInAnyOrder("cuda 1", "cuda 2", "cuda-copy all");
    }

    @ParameterizedTest
    @CsvSource({
        "ep --sms 0, multiprocessor count must be from 1",
        "bench ep --tokens 1 --sms -4, multiprocessor count must be from 1",
        "verify ep --without tma, peer-access"
    })
    void refusesWhatNoGpuHas(String command, String complaint) {
        Run run = gradus((Object[]) command.split(" "));

        assertThat(run.status()).isEqualTo(ExitStatus.BAD_INPUT);
        assertThat(run.err()).contains(complaint);
    }
}
