package gradus.grading.marks;

import gradus.core.BadInputException;
import gradus.core.Spreadsheet;
import gradus.grading.assignment.Assignment;
import gradus.grading.assignment.RubricItem;
import gradus.grading.batch.Feedback;
import gradus.grading.marks.CsvTable.Row;
import gradus.platform.AtomicFile;
import gradus.platform.FileErrors;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The file in which the staff type marks, overrides and extensions. It is theirs: Gradus adds an empty row for a new
 * student and an empty column for a new item, and never changes a cell.
 */
public final class MarksFile {
    public static final String NAME = "marks.csv";

    private static final int FORMAT = 1;
    private static final String KEY = "key";
    private static final List<String> LEADING = List.of(KEY, "name");
    private static final List<String> TRAILING =
            List.of("score", "daysLate", "extensionDays", "comment", "sheetIds", "format");
    private static final int MOST_DAYS = 1000;

    private final Path file;
    private final Assignment assignment;
    private final Map<String, StaffMarks> byKey = new HashMap<>();
    private final List<String> unused = new ArrayList<>();

    /** Reads the file if it is there, and refuses a cell that makes no sense. */
    public MarksFile(Path file, Assignment assignment) {
        this.file = file;
        this.assignment = assignment;
        CsvTable table = table();
        for (Row row : table.rows()) {
            if (byKey.put(key(table, row), marks(table, row)) != null) {
                throw table.refuse(row, FileErrors.quote(key(table, row)) + " has two rows. Keep one.");
            }
        }
        for (String heading : table.headings()) {
            if (headings().stream().noneMatch(heading::equalsIgnoreCase)
                    && table.rows().stream()
                            .anyMatch(row -> !table.cell(row, heading).isEmpty())) {
                unused.add(heading);
            }
        }
    }

    public StaffMarks of(String key) {
        return byKey.getOrDefault(key, StaffMarks.NONE);
    }

    /** Sentences on what was typed and counts for nothing, as after an item was renamed. */
    public List<String> warnings(Set<String> keys) {
        Stream<String> columns = unused.stream()
                .map(heading ->
                        NAME + ": the column " + FileErrors.quote(heading) + " is no rubric item's, and was not used.");
        Stream<String> rows = byKey.keySet().stream()
                .filter(key -> !keys.contains(key) && !of(key).equals(StaffMarks.NONE))
                .sorted()
                .map(key -> NAME + ": no student has the key " + FileErrors.quote(key) + ", so that row was not used.");
        return Stream.concat(columns, rows).toList();
    }

    /** Adds the rows and columns that are missing. It reads the file again, since the staff may type during a run. */
    public void extend(SortedMap<String, String> namesByKey) {
        CsvTable table = table();
        String before = table.text();
        headings().forEach(table::addColumn);
        List<String> present = table.rows().stream().map(row -> key(table, row)).toList();
        namesByKey.forEach((key, name) -> {
            if (!present.contains(key)) {
                Row row = table.add(table.headings().stream().map(_ -> "").toList());
                row.set(table.addColumn(KEY), Spreadsheet.text(key));
                row.set(table.addColumn("name"), Spreadsheet.text(name));
                row.set(table.addColumn("format"), Integer.toString(FORMAT));
            }
        });
        if (!table.text().equals(before)) {
            AtomicFile.writePrivate(file, temporary -> Files.writeString(temporary, table.text()));
        }
    }

    private CsvTable table() {
        if (!Files.exists(file)) {
            return new CsvTable(headings());
        }
        CsvTable table = CsvTable.read(file, KEY::equalsIgnoreCase);
        if (table.column(KEY::equalsIgnoreCase).isEmpty()) {
            throw new BadInputException(
                    file + " has no heading 'key' in its first line, so its rows cannot be matched to"
                            + " students. Restore the heading, or move the file away to get a new one.");
        }
        return table;
    }

    /** The items that are marked by hand come first, since they are the ones to fill in. */
    private List<String> headings() {
        Stream<String> items = assignment.rubric().stream()
                .sorted(Comparator.comparing(item -> !(item instanceof RubricItem.Manual)))
                .map(MarksFile::heading);
        return Stream.of(LEADING.stream(), items, TRAILING.stream())
                .flatMap(part -> part)
                .toList();
    }

    /** An item may be called "Score" or "Name" too. */
    private static String heading(RubricItem item) {
        boolean taken = Stream.concat(LEADING.stream(), TRAILING.stream()).anyMatch(item.name()::equalsIgnoreCase);
        return Spreadsheet.text(item.name().strip()) + (taken ? " (item)" : "");
    }

    private static String key(CsvTable table, Row row) {
        String key = table.cell(row, KEY).replaceFirst("^'", "").toLowerCase(Locale.ROOT);
        if (key.isEmpty()) {
            throw table.refuse(row, "the row has no key. Restore it, or delete the row.");
        }
        return key;
    }

    private StaffMarks marks(CsvTable table, Row row) {
        if (CsvTable.number(table.cell(row, "format")).orElse(FORMAT) > FORMAT) {
            throw table.refuse(row, "this Gradus reads format " + FORMAT + " only. Use a newer Gradus.");
        }
        Map<String, Double> items = new HashMap<>();
        for (RubricItem item : assignment.rubric()) {
            Double points = number(table, row, heading(item), item.points());
            if (points != null) {
                items.put(item.name(), points);
            }
        }
        Double extension = number(table, row, "extensionDays", MOST_DAYS);
        return new StaffMarks(
                items,
                number(table, row, "score", 2 * assignment.maxScore()), // Leaves room for a bonus.
                number(table, row, "daysLate", MOST_DAYS),
                extension == null ? 0 : extension,
                table.cell(row, "comment"),
                Stream.of(table.cell(row, "sheetIds").split("[\\s,;]+", -1))
                        .filter(id -> !id.isEmpty())
                        .toList());
    }

    private static @Nullable Double number(CsvTable table, Row row, String heading, double most) {
        String cell = table.cell(row, heading);
        double value = CsvTable.number(cell).orElse(-1);
        if (!cell.isEmpty() && (value < 0 || value > most)) {
            throw table.refuse(
                    row,
                    FileErrors.quote(cell) + " under " + FileErrors.quote(heading) + " must be a number from 0 to "
                            + Feedback.points(most) + ", or empty.");
        }
        return cell.isEmpty() ? null : value;
    }
}
