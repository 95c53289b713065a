package gradus.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.openqa.selenium.By;
import org.openqa.selenium.chrome.ChromeDriver;

/**
 * A full ladder with a failed rung, from an interrupted run, on a screen, on a phone and on paper. Set GRADUS_PICTURES to
 * a folder to get pictures of each.
 */
@Tag("slow")
class PageLayoutTest {
    /** The texts that lie on a text or a button, or beyond their chart; and the charts and page parts that are cut off. */
    private static final String FAULTS = """
            const box = element => element.getBoundingClientRect();
            const shown = [...document.querySelectorAll(".chart svg, .on-paper, article")].filter(part => box(part).width);
            const cut = shown.filter(part => box(part).right > Math.min(box(part.closest(".scroll") ?? document.body).right, arguments[0]) + 1);
            return cut.map(part => "cut off: " + part.closest("article").id).concat(
              [...document.querySelectorAll(".chart svg")].flatMap(chart => {
                const texts = [...chart.closest(".panel").querySelectorAll("text, button")].map(text => [text.textContent, box(text)]);
                const meet = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1
                  && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1.5;
                const outside = ([, a]) => a.width && (a.left < box(chart).left - 2 || a.right > box(chart).right + 2);
                return texts.filter(outside).map(([text]) => "outside: " + text).concat(
                  texts.flatMap(([one, a], i) => texts.slice(0, i).filter(([, b]) => meet(a, b)).map(([other]) => one + " on " + other)));
              }))""";

    @TempDir
    static Path folder;

    private static ChromeDriver browser;

    @BeforeAll
    static void open() {
        ResultFiles files = ResultFiles.pageIn(folder);
        files.write(Report.of(List.of(Invented.fullLadder().writeTo(folder.resolve("full.json")))));
        browser = Chromium.start(folder);
        browser.manage().timeouts().implicitlyWait(Duration.ofSeconds(30));
        browser.get(files.page().toUri().toString());
    }

    @AfterAll
    static void close() {
        if (browser != null) {
            browser.quit();
        }
    }

    @BeforeEach
    void useAWideWindow() {
        resize(1600);
    }

    @AfterEach
    void noScriptFailed() {
        assertThat(browser.manage().logs().get("browser")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {1600, 800, 390, 320})
    void atAnyWidthEveryChartIsWholeAndSaysWhatItShould(int width) throws IOException {
        resize(width);
        picture(width);

        assertThat(strings(FAULTS, width)).isEmpty();
        assertThat(text("#matmul-ladder"))
                .contains("naive", "cuda-tensor", "✕ failed", "should be 4.0", "×3.24 in 2 steps");
        assertThat(text("#matmul-weak")).contains("ideal", "threads, 38.9% serial");
        assertThat(text("#matmul-crossover")).contains("the GPU wins from here", "GPU, with the copies");
        assertThat(text(".runs")).contains("Incomplete", "2.5 cores busy");
    }

    @Test
    void onAPhoneALinkLeavesItsHeadingInView() {
        resize(390);
        browser.findElement(By.cssSelector("nav a[href='#ep']")).click();

        assertThat(strings("""
                const heading = document.querySelector("#ep h2"), { left, top } = heading.getBoundingClientRect();
                return [document.elementFromPoint(left + 5, top + 5).textContent]""")).containsExactly("Dispatch and combine");
    }

    /** Without {@code beforeprint}, as in some browsers' previews, the charts of the wide window are only scaled. */
    @ParameterizedTest
    @ValueSource(strings = {"beforeprint", "nothing"})
    void onPaperNoChartOrTableIsCutOff(String event) throws IOException {
        keep(
                "print.pdf",
                Base64.getDecoder()
                        .decode(browser.executeCdpCommand(
                                        "Page.printToPDF", Map.of("paperWidth", 8.27, "paperHeight", 11.69))
                                .get("data")
                                .toString()));
        resize(1600);
        browser.executeScript("redraws.disconnect(); dispatchEvent(new Event(arguments[0]))", event);
        try {
            browser.executeCdpCommand("Emulation.setEmulatedMedia", Map.of("media", "print"));
            setWidth(700);

            assertThat(strings(FAULTS, 700)).isEmpty();
            assertThat(strings("""
                    const whole = document.querySelectorAll("article > header, #matmul-strong table");
                    return [...whole].map(part => getComputedStyle(part).breakInside)"""))
                    .as("a heading or a short table is never divided between two pages")
                    .containsOnly("avoid");
            assertThat(
                            strings(
                                    "return [...document.querySelectorAll('#matmul-results .on-paper th')].map(th => th.textContent)"))
                    .containsAll(
                            strings(
                                    "return [...document.querySelectorAll('#matmul-results .on-screen th')].map(th => th.textContent)"));
        } finally {
            browser.executeCdpCommand("Emulation.setEmulatedMedia", Map.of("media", ""));
            browser.navigate().refresh();
        }
    }

    @Test
    void aNameHasOneColourInEveryChart() {
        assertThat(strings("""
                const colours = {};
                for (const holder of document.querySelectorAll(".chart"))
                  for (const { name, color } of echarts.getInstanceByDom(holder).getOption().series)
                    if (color && name && !name.startsWith("series")) (colours[name] ??= []).push(color);
                return Object.entries(colours).filter(([, all]) => all.length > 1).map(([name, all]) => name + " " + new Set(all).size)"""))
                .contains("many cores 1", "GPU 1", "threads 1", "cuda 1")
                .allMatch(entry -> entry.endsWith(" 1"));
    }

    @Test
    void aTooltipGivesThePlottedValue() {
        assertThat(tooltip("#matmul-strong", "threads")).contains("speedup 1.70");
        assertThat(tooltip("#matmul-roofline", "blocked")).contains("167 operations a byte", "5.83");
    }

    /** Of a series' second point in a figure's first chart. */
    private static String tooltip(String figure, String series) {
        browser.executeScript("""
                const chart = echarts.getInstanceByDom(document.querySelector(arguments[0] + " .chart"));
                const seriesIndex = chart.getOption().series.findIndex(series => series.name === arguments[1]);
                chart.dispatchAction({ type: "showTip", seriesIndex, dataIndex: 1 })""", figure, series);
        return text(figure + " .tip");
    }

    static void keep(String name, byte[] picture) throws IOException {
        if (System.getenv("GRADUS_PICTURES") != null) {
            Files.write(Path.of(System.getenv("GRADUS_PICTURES"), name), picture);
        }
    }

    private static void picture(int width) throws IOException {
        if (System.getenv("GRADUS_PICTURES") != null) {
            Object png = browser.executeCdpCommand(
                            "Page.captureScreenshot",
                            Map.of(
                                    "captureBeyondViewport",
                                    true,
                                    "clip",
                                    Map.of(
                                            "x",
                                            0,
                                            "y",
                                            0,
                                            "width",
                                            width,
                                            "height",
                                            browser.executeScript("return document.body.scrollHeight"),
                                            "scale",
                                            1)))
                    .get("data");
            keep(width + ".png", Base64.getDecoder().decode(png.toString()));
        }
    }

    /** Returns when every chart has been drawn at the new width. */
    private static void resize(int width) {
        setWidth(width);
        browser.executeScript("document.querySelectorAll('.chart').forEach(holder => holder.redraw())");
    }

    private static void setWidth(int width) {
        browser.executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", 800, "deviceScaleFactor", 1, "mobile", false));
    }

    private static String text(String selector) {
        return browser.findElement(By.cssSelector(selector)).getDomProperty("textContent");
    }

    private static List<String> strings(String script, Object... arguments) {
        return ((List<?>) browser.executeScript(script, arguments))
                .stream().map(Object::toString).toList();
    }
}
