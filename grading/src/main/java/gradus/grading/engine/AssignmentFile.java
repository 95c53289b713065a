package gradus.grading.engine;

import static java.util.stream.Collectors.joining;

import gradus.core.BadInputException;
import gradus.core.Words;
import gradus.grading.assignment.Assignment;
import gradus.grading.assignment.LatePolicy;
import gradus.grading.assignment.StudentInterface;
import gradus.grading.compile.ApiPolicy;
import gradus.grading.problem.CustomProblem;
import gradus.grading.problem.ProblemFile;
import gradus.grading.problem.StaffFiles;
import gradus.grading.problem.Target;
import gradus.grading.sandbox.SandboxLimits;
import gradus.platform.FileErrors;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.tomlj.Toml;
import org.tomlj.TomlParseError;
import org.tomlj.TomlParseResult;

/** Reads assignment.toml, which docs/teach/assignment-file.md describes. Every refusal is a BadInputException with a line. */
public final class AssignmentFile {
    public static final String NAME = "assignment.toml";

    private static final int FORMAT = 1;
    private static final int MOST_BYTES = 1 << 20;
    static final String HIDDEN = "hidden_shapes";

    private AssignmentFile() {}

    /** Takes the file, or the folder that holds it. */
    public static Assignment read(Path path) {
        Path file = fileIn(path);
        return parse(file.toString(), text(file));
    }

    /** {@code file} is the name to give in a refusal, and the path beside which a problem file is looked for. */
    public static Assignment parse(String file, String text) {
        return parse(file, text, new StaffFolder(Path.of(file)));
    }

    public static Assignment parse(String file, String text, StaffFiles staff) {
        TomlSection top = top(file, text);
        double format = top.number("format", 1, 1_000_000);
        if (format != FORMAT) {
            throw top.mistake("format", "This Gradus reads format " + FORMAT + " only. Use a newer Gradus.");
        }
        return top.has(AssignmentParts.KEY) ? AssignmentParts.read(top, part -> read(part, staff)) : read(top, staff);
    }

    /** An assignment without parts, or one part. */
    private static Assignment read(TomlSection top, StaffFiles staff) {
        top.allowOnly(
                "format",
                "name",
                "title",
                "workload",
                "problem",
                "interface",
                "entry",
                "threads",
                "ranks",
                "allow",
                "deny",
                "limits",
                "late",
                AssignmentParts.KEY,
                "rubric");
        StudentInterface written = top.has("problem") ? ownProblem(top, staff) : studentInterface(top);
        int threads = top.count("threads", 1, 1024, 1);
        String name = top.text("name", word -> requireWord("name", word));
        SandboxLimits limits = top.has("limits") ? limits(top.section("limits")) : SandboxLimits.DEFAULT;
        return new Assignment(
                name,
                top.has("title") ? top.text("title") : name,
                written,
                top.text("entry", entry -> requireWord("entry", entry)),
                threads,
                top.count("ranks", 1, 64, threads),
                top.texts("allow", ApiPolicy::requireKnown),
                top.texts("deny", ApiPolicy::requireKnown),
                limits,
                new RubricReader(written, limits).read(top),
                top.has("late") ? late(top.section("late")) : null,
                List.of());
    }

    /** The text of the file without its hidden shapes and the comments that name them: what students get. Takes the file or its folder. */
    public static String publicCopy(Path path) {
        Path file = fileIn(path);
        return publicCopy(file.toString(), text(file));
    }

    public static String publicCopy(String file, String text) {
        return publicCopy(file, text, new StaffFolder(Path.of(file)));
    }

    public static String publicCopy(String file, String text, StaffFiles staff) {
        parse(file, text, staff);
        List<String> lines = new ArrayList<>(text.lines().toList());
        for (TomlSection item : top(file, text).sections("rubric").reversed()) {
            if (item.has(HIDDEN)) {
                int first = item.lineOf(HIDDEN) - 1;
                if (!lines.get(first).matches("\\s*[\"']?" + HIDDEN + ".*") || item.line() == first + 1) {
                    throw item.mistake(HIDDEN, HIDDEN + " must start its line, to be left out of the students' copy.");
                }
                // The list ends at the first line where it parses by itself.
                StringBuilder removed = new StringBuilder();
                do {
                    removed.append(lines.remove(first)).append('\n');
                } while (first < lines.size() && Toml.parse(removed.toString()).hasErrors());
            }
        }
        Pattern secret = Pattern.compile(top(file, text).sections("rubric").stream()
                .flatMap(item -> item.texts(HIDDEN, _ -> {}).stream())
                .map(shape -> "|\\b" + Pattern.quote(shape) + "\\b")
                .collect(joining("", HIDDEN, "")));
        // A comment begins at the first # outside quotes.
        Pattern comment = Pattern.compile("((?:[^#\"']|\"(?:\\\\.|[^\"\\\\])*+\"|'[^']*+')*+)(#.*)");
        lines.replaceAll(line -> {
            Matcher parts = comment.matcher(line);
            return parts.matches() && secret.matcher(parts.group(2)).find()
                    ? parts.group(1).stripTrailing()
                    : line;
        });
        String copy = String.join("\n", lines) + "\n";
        parse(file + " without " + HIDDEN, copy, staff);
        return copy;
    }

    public static Path fileIn(Path path) {
        Path file = Files.isDirectory(path) ? path.resolve(NAME) : path;
        if (!Files.exists(file)) {
            throw new BadInputException("There is no " + file + ". Give the folder that holds " + NAME + ".");
        }
        FileErrors.requireFile(file);
        return file;
    }

    static String text(Path file) {
        return Sources.decode(
                FileErrors.readAtMost(file, MOST_BYTES, "is over 1 MB, which is too large for an assignment."));
    }

    private static TomlSection top(String file, String text) {
        TomlParseResult toml = Toml.parse(text);
        TomlSection top = TomlSection.of(file, toml, 1);
        if (toml.hasErrors()) {
            TomlParseError error = toml.errors().getFirst();
            throw top.mistake(error.position().line(), "This is not valid TOML. " + error.getMessage() + ".");
        }
        return top;
    }

    private static StudentInterface ownProblem(TomlSection top, StaffFiles staff) {
        if (top.has("workload")) {
            throw top.mistake("workload", "The problem file takes the place of a workload. Leave this line out.");
        }
        Target target = top.choice("interface", List.of(Target.values()), Words::of);
        String name = top.text("problem", given -> {
            if (!given.matches("\\p{javaJavaIdentifierStart}\\p{javaJavaIdentifierPart}*\\.java")) {
                throw new BadInputException("problem must name a Java file in this folder, such as Problem.java.");
            }
            if (top.text("entry").replaceFirst(".*\\.", "").equals(given.replace(".java", ""))) {
                throw new BadInputException(
                        "Students write a file of this name too. Rename the problem file and its class, such as to "
                                + given.replace(".java", "Problem.java") + ".");
            }
            var _ = staff.text(given);
        });
        CustomProblem problem = new CustomProblem(ProblemFile.of(name, staff.text(name)), target, staff);
        return new StudentInterface(Words.of(target), problem, problem.language(), target.checks());
    }

    private static StudentInterface studentInterface(TomlSection top) {
        StudentInterface found = top.choice("interface", StudentInterfaces.ALL, StudentInterface::name);
        String workload = found.problem().workload();
        if (!top.text("workload").equals(workload)) {
            throw top.mistake(
                    "workload", "The interface " + found.name() + " is for the workload \"" + workload + "\".");
        }
        return found;
    }

    static void requireWord(String key, String text) {
        if (!text.matches("[\\p{L}\\p{N}_][\\p{L}\\p{M}\\p{N}_.-]*")) {
            throw new BadInputException(key + " must be one word, of letters, digits, dots, hyphens and underscores.");
        }
    }

    private static SandboxLimits limits(TomlSection limits) {
        limits.allowOnly("call_seconds", "total_seconds", "timing_seconds", "memory_mb", "processes", "output_kb");
        SandboxLimits usual = SandboxLimits.DEFAULT;
        return new SandboxLimits(
                seconds(limits, "call_seconds", usual.call()),
                seconds(limits, "total_seconds", usual.total()),
                seconds(limits, "timing_seconds", usual.timing()),
                limits.count("memory_mb", 32, 1 << 20, usual.memoryMb()),
                limits.count("processes", 32, 1 << 15, usual.processes()),
                limits.count("output_kb", 1, 1 << 20, usual.outputKb()));
    }

    private static LatePolicy late(TomlSection late) {
        late.allowOnly("due", "percent_per_day", "most_percent", "grace_minutes");
        if (!(late.value("due") instanceof OffsetDateTime due)) {
            throw late.mistake(
                    "due",
                    "due must be a time with its offset from UTC, without quotes, such as 2027-03-01T23:59:00-05:00.");
        }
        return new LatePolicy(
                due,
                Duration.ofMinutes(late.count("grace_minutes", 0, 100_000, 0)),
                late.number("percent_per_day", 0, 100),
                late.has("most_percent") ? late.number("most_percent", 0, 100) : 100);
    }

    private static Duration seconds(TomlSection limits, String key, Duration otherwise) {
        return limits.has(key) ? Duration.ofMillis(Math.round(1000 * limits.number(key, 0.01, 3600))) : otherwise;
    }
}
