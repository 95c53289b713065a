package gradus.grading.sheet;

import gradus.grading.marks.CsvTable;
import gradus.grading.marks.CsvTable.Row;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Where each course site's grade sheet has its students and its grades. */
enum SheetFormat {
    /** The gradebook's export. Under the headings is a row of "Points Possible". */
    CANVAS("Canvas", "Student", "ID", "(?<name>.+) \\(\\d+\\)", "SIS User ID", "SIS Login ID", "Integration ID"),

    /** An assignment's offline grading worksheet. */
    MOODLE("Moodle", "Identifier", "Identifier", "(?<name>Grade)", "Email address", "Username", "ID number"),

    /** The export of Grades. The id in a submission's name is none of its columns. */
    BRIGHTSPACE(
            "Brightspace",
            "OrgDefinedId|End-of-Line Indicator|.* Points Grade\\b.*",
            "",
            "(?<name>.+) Points Grade(?: *<[^>]*?(?:MaxPoints:(?<max>[\\d.,]+)[^>]*)?>)?",
            "OrgDefinedId",
            "Username",
            "Email"),

    /** The download for working offline. */
    BLACKBOARD(
            "Blackboard",
            "Username",
            "Username",
            "(?<name>.+?) *(?:\\[Total Pts: (?<max>[\\d.,]+)?[^\\]]*])? *\\|\\d+",
            "Student ID",
            "Username");

    /** A column that takes grades. {@code max} is the points that the site gives it, as the sheet spells them. */
    record GradeColumn(int index, String heading, String name, String max) {
        OptionalDouble points() {
            return CsvTable.number(max);
        }
    }

    final String title;
    private final Pattern typicalHeading;
    private final String exportId;
    private final Pattern gradeHeading;

    @SuppressWarnings("ImmutableEnumChecker") // List.of makes it.
    private final List<String> otherIds;

    SheetFormat(String title, String typicalHeading, String exportId, String gradeHeading, String... otherIds) {
        this.title = title;
        this.typicalHeading = Pattern.compile(typicalHeading, Pattern.CASE_INSENSITIVE);
        this.exportId = exportId;
        this.gradeHeading = Pattern.compile(gradeHeading);
        this.otherIds = List.of(otherIds);
    }

    static Optional<SheetFormat> of(CsvTable table) {
        return Stream.of(values())
                .filter(format -> table.column(format::hasHeading).isPresent())
                .findFirst();
    }

    boolean hasHeading(String heading) {
        return typicalHeading.matcher(heading).matches();
    }

    Optional<GradeColumn> gradeColumn(CsvTable table, int index) {
        String heading = table.headings().get(index);
        Matcher match = gradeHeading.matcher(heading);
        // Blackboard's totals are calculated, and say "up to".
        if (!match.matches() || heading.contains("Total Pts: up to")) {
            return Optional.empty();
        }
        Stream<String> max = switch (this) {
            case CANVAS ->
                table.rows().stream()
                        .filter(row -> row.cell(0).equalsIgnoreCase("Points Possible"))
                        .map(row -> row.cell(index));
            case MOODLE -> table.rows().stream().map(row -> table.cell(row, "Maximum Grade"));
            case BRIGHTSPACE, BLACKBOARD -> Stream.ofNullable(match.group("max"));
        };
        return Optional.of(new GradeColumn(
                index, heading, match.group("name"), max.findFirst().orElse("")));
    }

    /** The id that this site puts in the names of a student's files. Empty if its sheet has no such column. */
    String exportId(CsvTable table, Row row) {
        String id = exportId.isEmpty() ? "" : table.cell(row, exportId);
        return this == MOODLE ? id.replaceFirst("^\\D*", "") : id;
    }

    /** The user names, student numbers and addresses of a row. Brightspace puts # before them. */
    List<String> otherIds(CsvTable table, Row row) {
        return otherIds.stream()
                .map(heading -> table.cell(row, heading).replaceFirst("^#", ""))
                .filter(id -> !id.isEmpty())
                .toList();
    }

    String name(CsvTable table, Row row) {
        return switch (this) {
            case CANVAS -> table.cell(row, "Student");
            case MOODLE -> table.cell(row, "Full name");
            case BRIGHTSPACE, BLACKBOARD ->
                (table.cell(row, "First Name") + " " + table.cell(row, "Last Name")).strip();
        };
    }
}
