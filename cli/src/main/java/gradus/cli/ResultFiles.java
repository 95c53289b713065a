package gradus.cli;

import com.fasterxml.jackson.databind.JsonNode;
import de.siegmar.fastcsv.writer.CsvWriter;
import gradus.cli.terminal.Json;
import gradus.core.BadInputException;
import gradus.platform.AtomicFile;
import gradus.platform.FileErrors;
import gradus.report.DataTable;
import gradus.report.Report;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The three files that {@code bench --out} writes. */
final class ResultFiles {
    private static final String JSON = "results.json";
    private static final String CSV = "results.csv";
    private static final String HTML = "report.html";

    private ResultFiles() {}

    /** Makes the folder, and refuses it now if the files could not be written later. */
    static void prepare(Path folder) {
        makeFolder(folder);
        Stream.of(JSON, CSV, HTML).map(folder::resolve).forEach(AtomicFile::requireWritable);
    }

    static void makeFolder(Path folder) {
        if (Files.isRegularFile(folder)) {
            throw new BadInputException(folder + " is a file. Give --out the name of a folder.");
        }
        try {
            Files.createDirectories(folder);
        } catch (IOException e) {
            throw new BadInputException("The folder " + folder + " cannot be made: " + FileErrors.reason(e) + ".", e);
        }
    }

    static Path json(Path folder) {
        return folder.resolve(JSON);
    }

    static Path page(Path folder) {
        return folder.resolve(HTML).toAbsolutePath().normalize();
    }

    static void write(BenchReport report, Path folder) {
        AtomicFile.write(folder.resolve(JSON), file -> Files.writeString(file, Json.text(report) + "\n"));
        AtomicFile.write(folder.resolve(CSV), file -> writeCsv(report, file));
        Report.of(List.of(json(folder))).write(page(folder));
    }

    /** One row a result, with a column for every JSON key that holds a single value. */
    private static void writeCsv(BenchReport report, Path file) throws IOException {
        List<JsonNode> rows =
                report.findings().results().stream().map(Json::tree).toList();
        Set<String> columns = new LinkedHashSet<>();
        rows.forEach(row -> row.propertyStream()
                .filter(property -> property.getValue().isValueNode())
                .forEach(property -> columns.add(property.getKey())));
        try (CsvWriter csv = CsvWriter.builder().build(file)) {
            csv.writeRecord(Stream.concat(columns.stream(), Stream.of("schema")).toList());
            for (JsonNode row : rows) {
                Stream<String> cells = columns.stream().map(column -> cell(row.path(column)));
                csv.writeRecord(Stream.concat(cells, Stream.of(Integer.toString(report.schema())))
                        .toList());
            }
        }
    }

    private static String cell(JsonNode value) {
        return value.isTextual() ? DataTable.inert(value.asText()) : value.asText("");
    }
}
