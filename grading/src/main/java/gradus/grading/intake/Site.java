package gradus.grading.intake;

import static java.util.Objects.requireNonNullElse;

import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.DateTimeParseException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** How each course site names the files and folders of its export. */
enum Site {
    /** {@code Ada Lovelace_4711_assignsubmission_file_}, as a folder or with the file's name after it. A team's default group has no id. */
    MOODLE("Moodle", "(?<name>.+?)(?:_(?<id>\\d+))?_assignsubmission_(?:file|onlinetext|comments)_?(?<file>.*)"),

    /** {@code Homework 1_alovelace_attempt_2026-03-01-23-59-07_Solution.java}, and a receipt for each attempt. */
    BLACKBOARD("Blackboard", "(?<name>.+?)_\\p{L}+_(?<when>\\d{4}(?:-\\d\\d){5})(?:\\.txt|_(?<file>.+))"),

    /** {@code 4711-902 - Ada Lovelace - Mar 1, 2026 1159 PM}, as a folder or with " - " and the file's name. */
    BRIGHTSPACE(
            "Brightspace",
            "(?<id>\\d+)-\\d+ - (?<name>.+?) ?- (?<when>(?:(?!- ).)*\\b20\\d\\d\\b.*?)(?: - (?<file>.+))?"),

    /** {@code ada@example.edu_2_handin.zip}: the user, then the version. */
    AUTOLAB("Autolab", "(?<name>(?<id>[^@\\s]+@[^_\\s]+))_(?<when>\\d{1,6})_(?<file>.+)"),

    /** {@code lovelaceada_LATE_4711_90210_Solution-1.java}: the user's id, then the upload's. */
    CANVAS(
            "Canvas",
            "(?<name>(?=(?:LATE_)?anon_)|(?:[^_]+_)+?)(?<late>(?i:LATE)_)?(?<id>anon_[^_]+|[1-9]\\d*)_"
                    + "(?:(?<upload>[1-9]\\d*)_(?<file>.+)|(?:text|link)\\.html)"),

    /** {@code submission_4711}, which the {@link Roster} gives a name. */
    GRADESCOPE("Gradescope", "(?<name>submission_\\d+)");

    /** {@code team_1_3150_207805_Solution.java}. Canvas takes "_1_" out of a name, but leaves a "_1" at its end. */
    private static final Pattern CANVAS_GROUP = Pattern.compile(
            "(?<name>(?:[^_]+_)+?\\d+_)(?<id>[1-9]\\d*)_(?:(?<upload>[1-9]\\d*)_(?<file>.+)|(?:text|link)\\.html)",
            Pattern.DOTALL);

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
    record Tag(Student student, String attempt, String upload, String file, HandIn handIn) {}

    final String title;
    private final Pattern pattern;

    Site(String title, String pattern) {
        this.title = title;
        this.pattern = Pattern.compile(pattern, Pattern.DOTALL);
    }

    /** What each of the names that are this site's says, in their order. */
    Map<String, Tag> parseAll(List<String> fileNames) {
        Map<String, Tag> tags = new LinkedHashMap<>();
        fileNames.forEach(name -> parse(pattern, name).ifPresent(tag -> tags.put(name, tag)));
        if (this == CANVAS) {
            findNumberedGroups(tags);
        }
        return tags;
    }

    /**
     * Three numbers in a row are a group's number, an id and an upload; or they are an id, an upload and the start of the
     * file's own name. One assignment's uploads have similar numbers, so the names with one reading decide. Without any, a
     * first number below 1000 is a group's.
     */
    private void findNumberedGroups(Map<String, Tag> tags) {
        double[] uploads = tags.keySet().stream()
                .filter(name -> !CANVAS_GROUP.matcher(name).matches())
                .flatMap(name -> parse(pattern, name).stream())
                .filter(tag -> !tag.upload().isEmpty())
                .mapToDouble(Site::magnitude)
                .sorted()
                .toArray();
        tags.replaceAll((name, plain) -> parse(CANVAS_GROUP, name)
                .filter(group -> (uploads.length == 0 || group.upload().isEmpty())
                        ? plain.student().id().length() < 4
                        : Math.abs(magnitude(group) - uploads[uploads.length / 2])
                                < Math.abs(magnitude(plain) - uploads[uploads.length / 2]))
                .orElse(plain));
    }

    private static double magnitude(Tag tag) {
        return Math.log(Double.parseDouble("0" + tag.upload()));
    }

    private Optional<Tag> parse(Pattern reading, String fileName) {
        Matcher match = reading.matcher(fileName);
        if (!match.matches()) {
            return Optional.empty();
        }
        String name = group(match, "name").strip();
        String id = group(match, "id");
        String attempt = group(match, "when");
        String time = "";
        switch (this) {
            case BLACKBOARD -> time = attempt.replaceFirst("(.{10})-(..)-(..)-(..)", "$1T$2:$3:$4");
            case AUTOLAB -> attempt = String.format(Locale.ROOT, "version %06d", Integer.parseInt(attempt));
            case CANVAS -> name = name.isEmpty() ? id : name.substring(0, name.length() - 1);
            case BRIGHTSPACE -> {
                // With a date in another language, which attempt is the last is unknown, so each gets its own row.
                Optional<String> sortable = sortable(attempt);
                id = sortable.isPresent() ? id : id + ", " + attempt;
                attempt = sortable.orElse("");
                time = attempt;
            }
            default -> {}
        }
        String file = group(match, "file");
        String feedback = feedbackName(fileName.substring(0, fileName.length() - file.length()), file.isEmpty());
        var handIn = new HandIn(title, feedback, time, !group(match, "late").isEmpty(), "");
        return Optional.of(new Tag(new Student(name, id), attempt, group(match, "upload"), file, handIn));
    }

    /** A site knows a feedback file's student by the prefix that it gave that student's own files. */
    private String feedbackName(String prefix, boolean isFolder) {
        return switch (this) {
            case MOODLE ->
                prefix.replaceFirst("(onlinetext|comments)(?=_?$)", "file") + (isFolder ? "/" : "") + "feedback.txt";
            case BRIGHTSPACE -> prefix + (isFolder ? "/" : "") + "feedback.txt";
            case BLACKBOARD, AUTOLAB, CANVAS -> isFolder ? "" : prefix + "feedback.txt";
            case GRADESCOPE -> "";
        };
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
