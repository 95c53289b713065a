package gradus.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.NamedCsvRecord;
import gradus.core.BadInputException;
import gradus.report.chart.Figure;
import gradus.report.chart.Figure.Panel;
import gradus.report.data.Results;
import gradus.report.data.ResultsReader;
import gradus.report.text.Json;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ResultsReaderTest {
    /** As the first Gradus of schema 1 wrote them. Never regenerate these. */
    private static final Path STORED = Path.of("src/test/resources/gradus/report");

    private static final Path PRODUCTS = STORED.resolve("schema-1-matmul.json");

    @TempDir
    Path folder;

    @Test
    void theFirstFilesOfSchemaOneOpenWhole() {
        Report report = Report.of(List.of(PRODUCTS, STORED.resolve("schema-1-ep.json")));
        Map<String, List<Panel>> drawn = ReportTest.figures(report).stream()
                .filter(figure -> !figure.panels().isEmpty())
                .collect(Collectors.toMap(Figure::id, Figure::panels));

        assertThat(drawn.keySet())
                .containsExactlyInAnyOrder(
                        "matmul-ladder",
                        "matmul-strong",
                        "matmul-roofline",
                        "matmul-phases",
                        "matmul-error",
                        "matmul-results",
                        "ep-ladder",
                        "ep-bandwidth",
                        "ep-latency",
                        "ep-results");
        assertThat(drawn.get("matmul-results").getFirst().table().rows())
                .hasSize(11)
                .anyMatch(
                        row -> row.containsAll(List.of("mpi", "1 rank of 1 thread", "12.26", "8.614", "15.78", "35.2")))
                .anyMatch(row -> row.containsAll(List.of("cuda", "skipped")));
        assertThat(drawn.get("matmul-strong").getLast().table().rows())
                .anyMatch(row -> row.containsAll(List.of("mpi", "32", "modelled", "0.6286")));
        assertThat(drawn.get("ep-results").getFirst().table().rows()).hasSize(4);
        assertThat(report.page().runs()).allMatch(run -> run.complete() && run.command() == null);
    }

    /** As Gradus 0.1.0 wrote them. Every key that they hold is read, and is written again with the same value. */
    @ParameterizedTest
    @ValueSource(strings = {"0.1.0-matmul", "0.1.0-ep"})
    void theFilesOfTheFirstReleaseLoseNothing(String name) throws IOException {
        Path file = STORED.resolve(name + ".json");
        Results results = ResultsReader.read(file);
        JsonMapper json = new JsonMapper();
        assertKept(json.readTree(file.toFile()), json.readTree(Json.text(results)), "");

        List<NamedCsvRecord> stored = table(Files.readString(STORED.resolve(name + ".csv"))),
                written = table(ResultFiles.csv(results));
        assertThat(written).hasSameSizeAs(stored);
        for (int row = 0; row < stored.size(); row++) {
            for (String column : stored.get(row).getHeader()) {
                // A semicolon would begin a new cell in some locales, and is now written as a comma.
                String before = stored.get(row).getField(column).replace(';', ','),
                        now = written.get(row).getField(column);
                if (column.equals("gflops") && !before.isEmpty()) {
                    assertThat(Double.parseDouble(now)).isCloseTo(Double.parseDouble(before), withinPercentage(1e-12));
                } else {
                    assertThat(now).as(column).isEqualTo(before);
                }
            }
        }
    }

    private static List<NamedCsvRecord> table(String csv) {
        return CsvReader.builder().ofNamedCsvRecord(csv).stream().toList();
    }

    private static void assertKept(JsonNode stored, JsonNode written, String path) {
        if (stored.isObject()) {
            stored.forEachEntry((key, value) -> assertKept(value, written.path(key), path + "/" + key));
        } else if (stored.isArray()) {
            assertThat(written).as(path).hasSameSizeAs(stored);
            IntStream.range(0, stored.size()).forEach(i -> assertKept(stored.get(i), written.get(i), path + "/" + i));
        } else if (stored.isDouble()) {
            assertThat(written.asDouble()).as(path).isCloseTo(stored.asDouble(), withinPercentage(1e-12));
        } else {
            assertThat(written).as(path).isEqualTo(stored);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void aFileFromPowerShellsRedirectionReadsTheSame(String encoding) throws IOException {
        String text = "\uFEFF" + Files.readString(PRODUCTS).replace("\n", "\r\n");
        Path file = Files.writeString(folder.resolve("saved.json"), text, Charset.forName(encoding));
        assertThat(Report.of(List.of(file)).page())
                .isEqualTo(Report.of(List.of(PRODUCTS)).page());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''                                 | is not a Gradus results file
            [1, 2]                             | is not a Gradus results file
            {"schema": "x", "results": []}     | is not a Gradus results file
            {"schema": 2}                      | has schema 2, but this Gradus reads only up to 1
            {"error": "no", "exitCode": 2}     | holds the error of a run
            workload,variant                   | is not JSON
            {"schema": 1, "results": [{"work   | cut short (line 1
            {"schema": 1, "results": []} {}    | is not JSON
            {"schema": 1, "results": [3]}      | results[0].workload is missing, but must be one of matmul, ep
            """)
    void otherFilesAreRefusedByName(String content, String reason) throws IOException {
        Path file = Files.writeString(folder.resolve("other.json"), content);
        assertThatThrownBy(() -> Report.of(List.of(file)))
                .isInstanceOf(BadInputException.class)
                .hasMessageContainingAll("other.json", reason);
    }

    @Test
    void aTimeThatContradictsItsIntervalIsRefused() {
        Invented file = new Invented();
        file.product("naive", 10, 1, 1).put("medianSeconds", 5);
        assertThatThrownBy(() -> Report.of(List.of(file.writeTo(folder.resolve("edited.json")))))
                .hasMessageContaining(
                        "results[0].intervalSeconds is '[0.99,1.01]', but must be either side of results[0].medianSeconds");
    }

    /** Any other exception fails the test. */
    @ParameterizedTest
    @ValueSource(strings = {"null", "0", "\"NaN\"", "[]", "1e300"})
    void noWrongValueCrashesTheReader(String wrong) throws IOException {
        JsonMapper json = new JsonMapper();
        Invented invented = new Invented();
        invented.onGpu("cuda", 10, 1, 2)
                .put("extrapolated", true)
                .putObject("phases")
                .put("upload", 1);
        invented.layer("threads", 4, 1).put("dispatchCopyRatio", 1).put("combineCopyRatio", 1);
        JsonNode whole =
                json.readTree(invented.writeTo(folder.resolve("whole.json")).toFile());
        List<String> refused = new ArrayList<>();
        for (String parent : List.of("", "/machine", "/results/0", "/results/1")) {
            for (String key :
                    whole.at(parent).propertyStream().map(Map.Entry::getKey).toList()) {
                JsonNode damaged = whole.deepCopy();
                ((ObjectNode) damaged.at(parent)).set(key, json.readTree(wrong));
                try {
                    Report.of(List.of(Files.writeString(folder.resolve("damaged.json"), damaged.toString())));
                } catch (BadInputException refusal) {
                    refused.add(key);
                }
            }
        }
        assertThat(refused).contains("medianSeconds", "dispatchSamples", "status", "m", "cores");
    }
}
