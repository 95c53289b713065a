package gradus.report;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import gradus.core.BadInputException;
import gradus.platform.AtomicFile;
import gradus.platform.FileErrors;
import gradus.report.data.Results;
import gradus.report.data.Run;
import gradus.report.text.Json;
import gradus.report.text.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The three files that {@code bench --out} writes. */
public final class ResultFiles {
    private static final String JSON = "results.json";
    private static final String CSV = "results.csv";
    private static final String HTML = "report.html";

    private ResultFiles() {}

    /** Makes the folder, and refuses it now if the files could not be written later. */
    public static void prepare(Path folder) {
        makeFolder(folder);
        Stream.of(JSON, CSV, HTML).map(folder::resolve).forEach(AtomicFile::requireWritable);
    }

    public static void makeFolder(Path folder) {
        if (Files.isRegularFile(folder)) {
            throw new BadInputException(folder + " is a file. Give --out the name of a folder.");
        }
        try {
            Files.createDirectories(folder);
        } catch (IOException e) {
            throw new BadInputException("The folder " + folder + " cannot be made: " + FileErrors.reason(e) + ".", e);
        }
    }

    public static Path json(Path folder) {
        return folder.resolve(JSON);
    }

    public static Path page(Path folder) {
        return folder.resolve(HTML).toAbsolutePath().normalize();
    }

    public static void write(Results results, Path folder) {
        AtomicFile.write(json(folder), file -> Files.writeString(file, Json.text(results) + "\n"));
        AtomicFile.write(folder.resolve(CSV), file -> Files.writeString(file, csv(results)));
        new Report(List.of(Run.of("", results))).write(page(folder));
    }

    /** One row a result, with a column for every JSON key that holds a single value. */
    static String csv(Results results) {
        List<JsonNode> rows = results.results().stream().map(Json::tree).toList();
        Stream<String> keys = rows.stream()
                .flatMap(JsonNode::propertyStream)
                .filter(key -> key.getValue().isValueNode())
                .map(Map.Entry::getKey);
        List<String> columns =
                Stream.concat(keys.distinct(), Stream.of("schema")).toList();
        rows.forEach(row -> ((ObjectNode) row).put("schema", results.schema()));
        List<List<String>> cells = rows.stream()
                .map(row -> columns.stream()
                        .map(column -> row.path(column).asText(""))
                        .toList())
                .toList();
        return new Table("", columns, cells, List.of()).csv();
    }
}
