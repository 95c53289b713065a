package gradus.cli.lab;

import static gradus.cli.Run.gradus;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import gradus.cli.Run;
import gradus.cli.terminal.Terminal;
import gradus.core.Settings;
import gradus.gpu.Gpu;
import gradus.labs.Lab;
import gradus.labs.Picture;
import gradus.labs.Picture.Bar;
import gradus.labs.Picture.Lane;
import gradus.labs.Picture.Span;
import gradus.labs.Setup;
import gradus.report.text.Json;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class LabCommandTest {
    private static final double BRIEF = 0.01;

    /** Too briefly for any effect to be sure, so this checks only that there is something to show and to say. */
    @ParameterizedTest
    @MethodSource("gradus.labs.Lab#names")
    @Tag("gpu")
    void everyLabRunsAndFitsTheScreenAndJson(String name) {
        Lab.named(name).obstacle(Settings.defaults()).ifPresent(obstacle -> abort(obstacle));
        check(Lab.named(name));
    }

    private static <M> void check(Lab<M> lab) {
        M measured = lab.measure(new Setup(Settings.defaults().withThreads(3), 1, BRIEF));
        assertThat(lab.draw(measured))
                .isNotEmpty()
                .allSatisfy(picture -> assertThat(drawn(picture))
                        .hasSizeGreaterThan(2)
                        .allMatch(line -> line.length() <= Terminal.WIDTH));
        assertThat(lab.explain(measured).paragraphs()).isNotEmpty();
        assertThat(Json.text(measured) + lab.draw(measured) + lab.explain(measured))
                .doesNotContain("NaN", "Infinity");
    }

    @Test
    void pipedItAsksShowsAndExplainsWithoutWaiting() {
        Run run = gradus("lab", "signal-order", "--budget", BRIEF, "--pause");
        assertThat(run.status()).isZero();
        assertThat(run.out())
                .containsSubsequence("Question", "(simulated)", "STALE", "fence", "reads: right", "Explanation")
                .doesNotContain("\033", "[Enter]");
        assertThat(gradus("lab", "signal-order", "--budget", BRIEF).out()).isEqualTo(run.out());
        assertThat(gradus("lab", "signal-order", "--budget", BRIEF, "--seed", 2).out())
                .isNotEqualTo(run.out());
    }

    @Test
    void aLabThatTimesNothingNeverBlamesOtherPrograms() {
        assertThat(Lab.all().stream().filter(lab -> !lab.measuresTime()).map(Lab::name))
                .containsExactly("lost-update", "quantize");
        assertThat(gradus("lab", "quantize").out()).contains("In this run").doesNotContain("Busy");
    }

    @Test
    void jsonSaysWhereEachPicturesFiguresComeFrom() {
        JsonNode json = gradus("lab", "counter-stride", "--budget", BRIEF, "--threads", 2, "--json")
                .json();
        assertThat(json.get("pictures").findValuesAsText("origin"))
                .containsExactly(
                        "measured", Gpu.obstacle(Settings.defaults()).isEmpty() ? "measured" : "skipped", "published");
        assertThat(json.at("/pictures/2/note").asText()).contains("DeepEP/issues/793");
        assertThat(json.at("/measured/cpu/65536/median").asDouble()).isPositive();
        assertThat(json.get("shown").isBoolean()).isTrue();
    }

    @Test
    void noNameListsThemAll() {
        assertThat(gradus("lab", "--json").json().get("labs").findValuesAsText("name"))
                .containsExactlyInAnyOrder(
                        "lost-update",
                        "deadlock",
                        "amdahl",
                        "atomic-min",
                        "counter-stride",
                        "signal-order",
                        "head-of-line",
                        "cache-cliff",
                        "jit-warmup",
                        "work-stealing",
                        "hot-expert",
                        "quantize",
                        "gpu-memory");
        assertThat(gradus("lab").out().lines()).allMatch(line -> line.length() <= Terminal.WIDTH);
    }

    @Test
    void withoutAGpuItsLabIsRefusedWithTheCure() {
        assumeTrue(Gpu.obstacle(Settings.defaults()).isPresent(), "this machine has a GPU");
        Run run = gradus("lab", "gpu-memory");
        assertThat(run.status()).isEqualTo(3);
        assertThat(run.err()).contains(Gpu.obstacle(Settings.defaults()).orElseThrow());
        assertThat(run.out()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "nope, --seed=1, 'Choose from lost-update, deadlock'",
        "atomic-min, --threads=1, from 2 to 32 threads",
        "atomic-min, --budget=0, above 0",
        "atomic-min, --budget=NaN, above 0"
    })
    void badInputIsRefused(String name, String option, String message) {
        Run run = gradus("lab", name, option);
        assertThat(run.status()).isEqualTo(2);
        assertThat(run.err()).contains(message);
    }

    @Test
    void picturesAreToScale() {
        List<String> bars = drawn(new Picture.Bars(List.of(new Bar("a", 8, ""), new Bar("b", 2, ""))));
        assertThat(bars).contains("  a  8.00 " + "#".repeat(69), "  b  2.00 " + "#".repeat(17));
        List<Span> spans = List.of(new Span("own", 0, 1), new Span("stolen", 1, 2));
        assertThat(drawn(new Picture.Timeline(3, List.of("own", "stolen"), List.of(new Lane("t", spans)))))
                .contains("  t " + "#".repeat(25) + "+".repeat(25) + ".".repeat(25));
    }

    private static List<String> drawn(Picture.Drawing drawing) {
        return drawn(new Picture("Title", Picture.Origin.MEASURED, drawing, ""));
    }

    private static List<String> drawn(Picture picture) {
        StringWriter text = new StringWriter();
        new LabPicture(new Terminal(new PrintWriter(text, true), new PrintWriter(text, true), false)).print(picture);
        return text.toString().lines().toList();
    }
}
