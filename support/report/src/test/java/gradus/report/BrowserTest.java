package gradus.report;

import static gradus.report.Invented.HOSTILE;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.By;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.w3c.dom.Document;

/** Two runs with every chart between them, and hostile text wherever a file can put some, in a real browser. */
class BrowserTest {
    @TempDir
    static Path folder;

    private static ChromeDriver browser;

    @BeforeAll
    static void open() throws IOException {
        Invented hostile = new Invented();
        hostile.root
                .put("command", HOSTILE)
                .put("complete", false)
                .withObject("machine")
                .put("cpu", HOSTILE);
        hostile.product("threads", 1000, 4, 0.008);
        hostile.onGpu(HOSTILE, 1000, 1, 2)
                .put("idea", HOSTILE + "\0")
                .put("warning", HOSTILE)
                .putObject("phases")
                .put(HOSTILE, 1);
        Path page = folder.resolve("report.html");
        ResultFiles.pageIn(folder)
                .write(Report.of(List.of(
                        hostile.writeTo(folder.resolve("a.json")),
                        Invented.everything().writeTo(folder.resolve("b.json")))));

        browser = Chromium.start(folder);
        browser.manage().timeouts().implicitlyWait(Duration.ofSeconds(30));
        browser.get(page.toUri().toString());
        browser.findElement(By.cssSelector("#ep-links svg path"));
    }

    @AfterAll
    static void close() {
        if (browser != null) {
            browser.quit();
        }
    }

    @AfterEach
    void nothingWentWrongOrOutOrRan() {
        assertThat(browser.manage().logs().get("browser")).isEmpty();
        assertThat(browser.manage().logs().get("performance"))
                .extracting(LogEntry::getMessage)
                .filteredOn(event -> event.contains("\"Network.requestWillBeSent\""))
                .allMatch(event -> event.matches(".*\"url\":\"(file:///[^\"]*/report.html|data:,)\".*"));
        assertThat(browser.getTitle()).isEqualTo("Gradus results");
        assertThat(strings("return [...document.images].map(image => image.src)"))
                .isEmpty();
    }

    @Test
    void everyChartIsDrawnWithNoTextOverAnother() {
        assertThat(strings("""
                return [...document.querySelectorAll("article[id]")].filter(figure => {
                  const charts = [...figure.querySelectorAll(".chart")];
                  return charts.length && charts.every(chart =>
                    chart.querySelectorAll("path").length > 3 && !/NaN|undefined/.test(chart.innerHTML));
                }).map(figure => figure.id)""")).hasSize(18);
        assertThat(strings("""
                return [...document.querySelectorAll(".chart")].flatMap(chart => {
                  const texts = [...chart.querySelectorAll("text")].map(text => [text.textContent, text.getBoundingClientRect()]);
                  const meet = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1
                    && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1;
                  return texts.flatMap(([one, a], i) => texts.slice(0, i).filter(([, b]) => meet(a, b)).map(([other]) => one + " on " + other));
                })""")).isEmpty();
    }

    @Test
    void textFromAFileIsShownAsTextAlsoInATooltip() {
        assertThat(browser.findElement(By.className("runs")).getText()).contains(HOSTILE, "Incomplete", "seed 7");
        assertThat(browser.findElement(By.cssSelector("#matmul-results table")).getText())
                .contains(HOSTILE);

        WebElement chart = scrolledTo(By.cssSelector("#matmul-phases .chart path[stroke='#fff']"));
        new Actions(browser).moveToElement(chart).perform();
        assertThat(browser.findElement(By.className("tip")).getDomProperty("textContent"))
                .startsWith(HOSTILE + HOSTILE);
    }

    @Test
    void aChartSavesAsAnSvgFileWithItsHardware() throws Exception {
        Path file = save("matmul-ladder", "SVG", "matmul-ladder-1-a-1000x1000x1000.svg");
        Document svg = DocumentBuilderFactory.newDefaultNSInstance()
                .newDocumentBuilder()
                .parse(file.toFile());
        assertThat(svg.getDocumentElement().getNamespaceURI()).isEqualTo("http://www.w3.org/2000/svg");
        assertThat(svg.getDocumentElement().getTextContent())
                .contains("(1) a: The ladder", "1000x1000x1000", HOSTILE + ", 4 cores", "the idea of threads", "250");
        assertThat(svg.getElementsByTagNameNS("*", "img").getLength()).isZero();
    }

    @Test
    void aTableSavesInThreeFormats() throws Exception {
        assertThat(save("matmul-results", "CSV", "matmul-results-1-a.csv"))
                .content()
                .contains("threads,4 threads,ok,8.000", "\"'=</script>");
        assertThat(save("matmul-results", "Markdown", "matmul-results-1-a.md"))
                .content()
                .contains("| threads | 4 threads |", "=\\</script\\>");
        assertThat(save("matmul-results", "LaTeX", "matmul-results-1-a.tex"))
                .content()
                .contains("threads & 4 threads &", "\\{a\\textbar{}\\&\\}");
    }

    @Test
    void aButtonShowsAnotherSize() {
        scrolledTo(By.xpath("//*[@id='ep-ladder']//button[starts-with(text(), '2 x 4 tokens')]"))
                .click();
        assertThat(browser.findElement(By.xpath("//*[@id='ep-ladder']//*[name()='text'][text()='4.00']"))
                        .isDisplayed())
                .isTrue();
    }

    private static Path save(String figure, String button, String name) throws InterruptedException {
        scrolledTo(By.xpath("//*[@id='" + figure + "']//button[text()='" + button + "']"))
                .click();
        Path file = folder.resolve(name);
        for (int waits = 0; file.toFile().length() == 0 && waits < 1000; waits++) {
            Thread.sleep(20);
        }
        return file;
    }

    private static WebElement scrolledTo(By what) {
        WebElement element = browser.findElement(what);
        browser.executeScript("arguments[0].scrollIntoView({block: 'center'})", element);
        return element;
    }

    private static List<String> strings(String script) {
        return ((List<?>) browser.executeScript(script))
                .stream().map(Object::toString).toList();
    }
}
