package gradus.grading.intake;

import static java.util.Objects.requireNonNullElse;

import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.DateTimeParseException;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** How each course site names the files and folders of its export. */
enum Site {
    /** {@code Ada Lovelace_4711_assignsubmission_file_}, as a folder or with the file's name after it. */
    MOODLE("Moodle", "(?<name>.+)_(?<id>\\d+)_assignsubmission_(?:file|onlinetext|comments)_?(?<file>.*)"),

    /** {@code Homework 1_alovelace_attempt_2026-03-01-23-59-07_Solution.java}, and a receipt for each attempt. */
    BLACKBOARD("Blackboard", "(?<name>.+?)_\\p{L}+_(?<when>\\d{4}(?:-\\d\\d){5})(?:\\.txt|_(?<file>.+))"),

    /** {@code 4711-902 - Ada Lovelace - Mar 1, 2026 1159 PM}, as a folder or with " - " and the file's name. */
    BRIGHTSPACE(
            "Brightspace",
            "(?<id>\\d+)-\\d+ - (?<name>.+?) ?- (?<when>(?:(?!- ).)*\\b20\\d\\d\\b.*?)(?: - (?<file>.+))?"),

    /** {@code lovelaceada_LATE_4711_90210_Solution-1.java}: the user's id, then the upload's. */
    CANVAS(
            "Canvas",
            "(?<name>(?=(?:LATE_)?anon_)|(?:[^_]+_)+?)(?<late>(?i:LATE)_)?(?<id>anon_[^_]+|[1-9]\\d*)_"
                    + "(?:(?<upload>[1-9]\\d*)_(?<file>.+)|(?:text|link)\\.html)"),

    /** {@code submission_4711}, which the {@link Roster} gives a name. */
    GRADESCOPE("Gradescope", "(?<name>submission_\\d+)");

    private static final DateTimeFormatter BRIGHTSPACE_DATE = new DateTimeFormatterBuilder()
            .parseCaseInsensitive()
            .appendPattern("[MMM d][d MMM] uuuu [hhmm a][HHmm]")
            .toFormatter(Locale.ENGLISH);

    /**
     * What a name says.
     *
     * @param attempt sorts a student's attempts by time; empty where the site exports only the last
     * @param upload sorts the files of one attempt
     * @param file the name that the student gave; empty for a folder
     */
    record Tag(Student student, String attempt, String upload, String file, boolean late) {}

    final String title;
    private final Pattern pattern;

    Site(String title, String pattern) {
        this.title = title;
        this.pattern = Pattern.compile(pattern, Pattern.DOTALL);
    }

    Optional<Tag> parse(String fileName) {
        Matcher match = pattern.matcher(fileName);
        if (!match.matches()) {
            return Optional.empty();
        }
        String name = group(match, "name").strip();
        String id = group(match, "id");
        String attempt = group(match, "when");
        switch (this) {
            case CANVAS -> name = name.isEmpty() ? id : name.substring(0, name.length() - 1);
            case BRIGHTSPACE -> {
                // With a date in another language, which attempt is the last is unknown, so each gets its own row.
                Optional<String> sortable = sortable(attempt);
                id = sortable.isPresent() ? id : id + ", " + attempt;
                attempt = sortable.orElse("");
            }
            default -> {}
        }
        boolean late = !group(match, "late").isEmpty();
        return Optional.of(new Tag(new Student(name, id), attempt, group(match, "upload"), group(match, "file"), late));
    }

    private static String group(Matcher match, String name) {
        return match.namedGroups().containsKey(name) ? requireNonNullElse(match.group(name), "") : "";
    }

    /** From "Sep 24, 2024 926 PM" or "24 September 2024 21_26": a file's name cannot hold the colon. */
    private static Optional<String> sortable(String date) {
        String plain = date.replaceAll("[,.:_]", "")
                .replaceAll("\\h+", " ")
                .replaceFirst("(\\p{L}{3})\\p{L}+", "$1")
                .replaceFirst(" (\\d{3})\\b", " 0$1");
        try {
            return Optional.of(LocalDateTime.parse(plain, BRIGHTSPACE_DATE).toString());
        } catch (DateTimeParseException e) {
            return Optional.empty();
        }
    }
}
