package gradus.report;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import gradus.core.BadInputException;
import gradus.harness.results.Result;
import gradus.platform.OutputFolder;
import gradus.report.data.Results;
import gradus.report.data.ResultsReader;
import gradus.report.data.Run;
import gradus.report.text.Json;
import gradus.report.text.Table;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The three files that {@code bench --out} writes into a folder. */
public final class ResultFiles {
    public static final String JSON = "results.json";
    private static final String CSV = "results.csv";
    private static final String HTML = "report.html";

    private final OutputFolder folder;
    private final List<String> names;
    private final boolean heldResults;
    private final boolean fromFirstRelease;
    private @Nullable Path setAside;

    private ResultFiles(Path path, List<String> names) {
        folder = OutputFolder.open(path);
        this.names = names;
        heldResults = Files.exists(folder.resolve(JSON));
        fromFirstRelease =
                heldResults && !Files.exists(folder.resolve(OutputFolder.MANIFEST)) && isReadable(folder.resolve(JSON));
        folder.requireWritable(fromFirstRelease ? List.of() : names);
    }

    /** Makes the folder, and refuses it now if the files could not be written later. */
    public static ResultFiles in(Path folder) {
        return new ResultFiles(folder, List.of(JSON, CSV, HTML));
    }

    /** The same, for the page alone. */
    public static ResultFiles pageIn(Path folder) {
        return new ResultFiles(folder, List.of(HTML));
    }

    public Path page() {
        return folder.resolve(HTML).toAbsolutePath().normalize();
    }

    /** Whether these results would be written. A run that has timed nothing leaves earlier results as they are. */
    public boolean takes(Results results) {
        return !heldResults || results.results().stream().anyMatch(Result::ok);
    }

    /** Where the files of Gradus 0.1 went. That release kept no record of them, so they may have been edited. */
    public Optional<Path> setAside() {
        return Optional.ofNullable(setAside);
    }

    public void write(Results results) {
        if (takes(results)) {
            write(JSON, Json.text(results) + "\n");
            write(CSV, csv(results));
            write(new Report(List.of(Run.of("", results))));
        }
    }

    public void write(Report report) {
        write(HTML, report.html());
    }

    private void write(String name, String text) {
        if (fromFirstRelease) {
            folder.setAsideUnlisted(names).ifPresent(aside -> setAside = aside);
        }
        folder.writeString(name, text);
    }

    private static boolean isReadable(Path results) {
        try {
            ResultsReader.read(results);
            return true;
        } catch (BadInputException somebodyElses) {
            return false;
        }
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
