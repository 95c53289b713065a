package gradus.grading.engine;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import gradus.core.BadInputException;
import gradus.grading.assignment.Assignment;
import gradus.platform.AtomicFile;
import gradus.platform.FileErrors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A student's earlier checks, in .gradus/history.json of the project. docs/learn/students.md has the format. */
public record History(int format, List<Run> runs) {
    private static final int FORMAT = 1;
    private static final int KEPT = 200;
    private static final JsonMapper JSON = JsonMapper.builder()
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .enable(DeserializationFeature.FAIL_ON_NULL_CREATOR_PROPERTIES)
            .build();

    /** One check. The ratios are those of its timed items, by name. */
    public record Run(String time, String assignment, double score, double withheld, Map<String, Double> ratios) {}

    /** A file that is damaged or from a newer Gradus gets a BadInputException, and must then be left alone. */
    public static History of(Path project) {
        Path file = file(project);
        if (!Files.exists(file)) {
            return new History(FORMAT, List.of());
        }
        try {
            JsonNode tree = JSON.readTree(file.toFile());
            if (tree.path("format").asInt() > FORMAT) {
                throw new BadInputException(file + " is from a newer Gradus. Delete it to start a new history.");
            }
            History history = JSON.treeToValue(tree, History.class);
            if (history == null || history.runs.contains(null)) {
                throw new IOException("it is incomplete");
            }
            return history;
        } catch (IOException e) {
            throw new BadInputException(file + " cannot be read. Delete it to start a new history.", e);
        }
    }

    public Optional<Run> last(Assignment assignment) {
        return newestFirst(assignment).findFirst();
    }

    /** From the latest check that got as far as timing this item. */
    public Optional<Double> lastRatio(Assignment assignment, String item) {
        return newestFirst(assignment)
                .flatMap(run -> Optional.ofNullable(run.ratios.get(item)).stream())
                .findFirst();
    }

    /** Writes this history with one more run. */
    public void append(Path project, Assignment assignment, Grade grade) {
        Map<String, Double> ratios = new TreeMap<>();
        for (Grade.Item item : grade.items()) {
            if (item.timing() != null) {
                ratios.put(item.name(), item.timing().ratio());
            }
        }
        List<Run> longer = new ArrayList<>(runs.subList(Math.max(0, runs.size() + 1 - KEPT), runs.size()));
        String now = Instant.now().truncatedTo(ChronoUnit.SECONDS).toString();
        longer.add(new Run(now, assignment.name(), grade.score(), grade.withheld(), ratios));
        Path file = file(project);
        try {
            Files.createDirectories(file.getParent());
        } catch (IOException e) {
            throw new BadInputException(file + " cannot be written: " + FileErrors.reason(e) + ".", e);
        }
        AtomicFile.write(
                file,
                temporary -> JSON.writerWithDefaultPrettyPrinter()
                        .writeValue(temporary.toFile(), new History(FORMAT, longer)));
    }

    private Stream<Run> newestFirst(Assignment assignment) {
        return runs.reversed().stream().filter(run -> run.assignment.equals(assignment.name()));
    }

    private static Path file(Path project) {
        return project.resolve(".gradus").resolve("history.json");
    }
}
