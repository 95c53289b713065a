package gradus.grading.sheet;

import static gradus.grading.batch.Feedback.points;
import static java.util.stream.Collectors.joining;

import gradus.core.BadInputException;
import gradus.grading.assignment.Assignment;
import gradus.grading.intake.Student;
import gradus.grading.marks.CsvTable;
import gradus.grading.marks.FinalGrade;
import gradus.grading.sheet.SheetFormat.GradeColumn;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A course site's grade sheet. Gradus changes the cells of one column, and only where a grade is final. */
public final class GradeSheet {
    /** These sites name files by a number of their own, which may be somebody else's student number. */
    private static final Set<String> INTERNAL_IDS = Set.of("Canvas", "Moodle", "Brightspace");

    private static final DateTimeFormatter MOODLE_TIME = new DateTimeFormatterBuilder()
            .parseCaseInsensitive()
            .appendPattern("EEEE, [d MMMM uuuu][MMMM d, uuuu], [h:mm a][H:mm]")
            .toFormatter(Locale.ENGLISH);

    /**
     * What filling the sheet in came to. The lists hold names.
     *
     * @param replaced the cells that held another value before
     * @param notFinal those whose cells were left as they were, since their grades are not final
     * @param ambiguous those who match a row that another grade matches too, which was left as it was
     */
    public record Filled(
            String site,
            String column,
            double points,
            int filled,
            int replaced,
            List<String> onlyInSheet,
            List<String> onlyInGrades,
            List<String> notFinal,
            List<String> ambiguous) {}

    private final Assignment assignment;
    private final CsvTable table;
    private final SheetFormat format;
    private final GradeColumn column;
    private final List<SheetStudent> students;

    /** Refuses a file that is no site's sheet, or whose column for this assignment is in doubt. */
    public GradeSheet(Path file, @Nullable String wantedColumn, Assignment assignment) {
        this.assignment = assignment;
        table = CsvTable.read(
                file, heading -> Stream.of(SheetFormat.values()).anyMatch(each -> each.hasHeading(heading)));
        format = SheetFormat.of(table)
                .orElseThrow(
                        () -> new BadInputException(
                                file + " does not have the headings of a grade sheet from Canvas,"
                                        + " Moodle, Brightspace or Blackboard in its first line. Give the site's own export, in English."));
        students = table.rows().stream()
                .map(row -> new SheetStudent(
                        row,
                        format.name(table, row),
                        format.exportId(table, row),
                        format.otherIds(table, row),
                        format == SheetFormat.MOODLE ? table.cell(row, "Group") : ""))
                .filter(student ->
                        !student.exportId().isEmpty() || !student.otherIds().isEmpty())
                .toList();
        if (students.isEmpty()) {
            throw new BadInputException(file + " has no row with a student's id. Export it again, with the ids.");
        }
        column = chooseColumn(file, wantedColumn);
    }

    /** When a student handed in, in ISO 8601, if the sheet says so. Only Moodle's does. */
    public Optional<String> timeOf(FinalGrade grade) {
        try {
            return rowsOf(grade).stream()
                    .findFirst()
                    .map(student -> table.cell(student.row(), "Last modified (submission)")
                            .replaceAll("\\h", " "))
                    .map(time -> LocalDateTime.parse(time, MOODLE_TIME).toString());
        } catch (DateTimeParseException noTime) {
            return Optional.empty();
        }
    }

    public Filled fill(List<FinalGrade> grades) {
        Map<SheetStudent, List<FinalGrade>> matches = new LinkedHashMap<>();
        students.forEach(student -> matches.put(student, new ArrayList<>()));
        List<String> onlyInGrades = new ArrayList<>(), onlyInSheet = new ArrayList<>();
        List<String> notFinal = new ArrayList<>(), ambiguous = new ArrayList<>();
        for (FinalGrade grade : grades) {
            List<SheetStudent> rows = rowsOf(grade);
            rows.forEach(
                    student -> matches.getOrDefault(student, new ArrayList<>()).add(grade));
            if (rows.isEmpty()) {
                onlyInGrades.add(grade.student().label());
            }
        }
        double points = column.points().orElse(0) > 0 ? column.points().orElseThrow() : assignment.maxScore();
        Map<SheetStudent, Double> scores = new LinkedHashMap<>();
        matches.forEach((student, own) -> {
            Double score = own.size() == 1 && own.getFirst().status() == FinalGrade.Status.GRADED
                    ? own.getFirst().score()
                    : null;
            if (score != null) {
                scores.put(student, score * points / assignment.maxScore());
            } else {
                (own.isEmpty() ? onlyInSheet : own.size() == 1 ? notFinal : ambiguous).add(student.label());
            }
        });
        long replaced = scores.entrySet().stream()
                .filter(score -> put(score.getKey(), score.getValue()))
                .count();
        return new Filled(
                format.title,
                column.heading(),
                points,
                scores.size(),
                (int) replaced,
                onlyInSheet,
                onlyInGrades,
                notFinal,
                ambiguous);
    }

    public String text() {
        return table.text();
    }

    /** Writes with the sheet's own decimal mark. True if the cell held another value. */
    private boolean put(SheetStudent student, double score) {
        String before = student.row().cell(column.index());
        student.row()
                .set(column.index(), points(score).replace('.', column.max().contains(",") ? ',' : '.'));
        return before.matches("[\\d.,]+|EX") && Math.abs(CsvTable.number(before).orElse(-1) - score) > 0.005;
    }

    /** The rows that a grade belongs in: several for a team, and none if it is not sure which. */
    private List<SheetStudent> rowsOf(FinalGrade grade) {
        Student student = grade.student();
        String site = grade.entry().handIn().site();
        List<String> typed = grade.marks().sheetIds();
        if (!typed.isEmpty()) {
            return find(row -> typed.stream().anyMatch(id -> id.equals(row.exportId()) || row.hasOtherId(id)));
        }
        List<SheetStudent> team = find(row ->
                !row.group().isEmpty() && SheetStudent.words(row.group()).equals(SheetStudent.words(student.name())));
        if (!team.isEmpty()) {
            return team;
        }
        // A record of format 1 does not name its site, but only an export gave it an id.
        boolean sameSite =
                site.equals(format.title) || (site.isEmpty() && !student.id().isEmpty());
        if (sameSite && format != SheetFormat.BRIGHTSPACE) {
            return only(find(row -> !student.id().isEmpty() && row.exportId().equalsIgnoreCase(student.id())));
        }
        boolean internal = sameSite || INTERNAL_IDS.contains(site);
        List<SheetStudent> byId =
                find(row -> row.hasOtherId(student.name()) || (!internal && row.hasOtherId(student.id())));
        return only(byId.isEmpty() ? find(row -> row.hasName(student.name())) : byId);
    }

    private List<SheetStudent> find(Predicate<SheetStudent> test) {
        return students.stream().filter(test).toList();
    }

    private static List<SheetStudent> only(List<SheetStudent> found) {
        return found.size() == 1 ? found : List.of();
    }

    /** The column that the user names; or the only one; or the one with the assignment's name or title. */
    private GradeColumn chooseColumn(Path file, @Nullable String wanted) {
        List<GradeColumn> all = IntStream.range(0, table.headings().size())
                .mapToObj(index -> format.gradeColumn(table, index))
                .flatMap(Optional::stream)
                .toList();
        if (all.isEmpty()) {
            throw new BadInputException(file + " has no column that takes points. Create the assignment on "
                    + format.title + ", and export the sheet again.");
        }
        List<String> names = wanted != null ? List.of(wanted) : List.of(assignment.name(), assignment.title());
        List<GradeColumn> named = all.stream()
                .filter(each -> names.stream()
                        .anyMatch(name -> name.equals(each.heading())
                                || SheetStudent.words(name).equals(SheetStudent.words(each.name()))))
                .toList();
        List<GradeColumn> chosen = wanted == null && all.size() == 1 ? all : named;
        if (chosen.size() != 1) {
            throw new BadInputException("Say with --column which column of " + file + " is this assignment's: "
                    + all.stream()
                            .map(each -> "'" + (chosen.isEmpty() ? each.name() : each.heading()) + "'")
                            .collect(joining(", "))
                    + ".");
        }
        return chosen.getFirst();
    }
}
