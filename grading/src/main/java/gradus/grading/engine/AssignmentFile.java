package gradus.grading.engine;

import gradus.core.BadInputException;
import gradus.core.Variant;
import gradus.core.Variants;
import gradus.grading.compile.ApiPolicy;
import gradus.platform.FileErrors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.tomlj.Toml;
import org.tomlj.TomlParseError;
import org.tomlj.TomlParseResult;

/** Reads assignment.toml, which docs/assignment-file.md describes. Every refusal is a BadInputException with a line. */
public final class AssignmentFile {
    public static final String NAME = "assignment.toml";

    private static final int FORMAT = 1;
    private static final int MOST_BYTES = 1 << 20;
    private static final String HIDDEN = "hidden_shapes";

    private AssignmentFile() {}

    /** Takes the file, or the folder that holds it. */
    public static Assignment read(Path path) {
        Path file = fileIn(path);
        return parse(file.toString(), text(file));
    }

    /** {@code file} is the name to give in a refusal. */
    public static Assignment parse(String file, String text) {
        Section top = top(file, text);
        double format = top.number("format", 1, 1_000_000);
        if (format != FORMAT) {
            throw top.mistake("format", "This Gradus reads format " + FORMAT + " only. Use a newer Gradus.");
        }
        top.allowOnly(
                "format",
                "name",
                "title",
                "workload",
                "interface",
                "entry",
                "threads",
                "ranks",
                "allow",
                "deny",
                "limits",
                "rubric");
        Kind kind = kind(top);
        int threads = top.count("threads", 1, 1024, 1);
        String name = top.text("name", word -> requireWord("name", word));
        SandboxLimits limits = top.has("limits") ? limits(top.section("limits")) : SandboxLimits.DEFAULT;
        return new Assignment(
                name,
                top.has("title") ? top.text("title") : name,
                kind,
                top.text("entry", entry -> requireWord("entry", entry)),
                threads,
                top.count("ranks", 1, 64, threads),
                top.texts("allow", ApiPolicy::requireKnown),
                top.texts("deny", ApiPolicy::requireKnown),
                limits,
                rubric(top, kind, shape -> requireRoom(shape, kind, limits)));
    }

    /** The text of the file without its hidden shapes: what students get. Takes the file or its folder. */
    public static String publicCopy(Path path) {
        Path file = fileIn(path);
        return publicCopy(file.toString(), text(file));
    }

    public static String publicCopy(String file, String text) {
        parse(file, text);
        List<String> lines = new ArrayList<>(text.lines().toList());
        for (Section item : top(file, text).sections("rubric").reversed()) {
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
        String copy = String.join("\n", lines) + "\n";
        parse(file + " without " + HIDDEN, copy);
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

    private static String text(Path file) {
        try {
            if (Files.size(file) > MOST_BYTES) {
                throw new BadInputException(file + " is over 1 MB, so it is not an assignment file.");
            }
            return Sources.decode(Files.readAllBytes(file));
        } catch (IOException e) {
            throw FileErrors.unreadable(file, e);
        }
    }

    private static Section top(String file, String text) {
        TomlParseResult toml = Toml.parse(text);
        Section top = new Section(file, toml, 1);
        if (toml.hasErrors()) {
            TomlParseError error = toml.errors().getFirst();
            throw top.mistake(error.position().line(), "This is not valid TOML. " + error.getMessage() + ".");
        }
        return top;
    }

    private static Kind kind(Section top) {
        String name = top.choice("interface", Kinds.ALL.stream().map(Kind::name).toList());
        Kind kind = Kinds.ALL.stream()
                .filter(candidate -> candidate.name().equals(name))
                .findFirst()
                .orElseThrow();
        if (!top.text("workload").equals(kind.workload().id())) {
            throw top.mistake(
                    "workload",
                    "The interface " + name + " is for the workload \""
                            + kind.workload().id() + "\".");
        }
        return kind;
    }

    private static void requireWord(String key, String text) {
        if (!text.matches("[\\p{L}\\p{N}_][\\p{L}\\p{M}\\p{N}_.-]*")) {
            throw new BadInputException(key + " must be one word, of letters, digits, dots, hyphens and underscores.");
        }
    }

    /** A child holds two calls' arrays at once, and must not run out of memory through no fault of the student's. */
    private static void requireRoom(String shape, Kind kind, SandboxLimits limits) {
        kind.requireShape(shape);
        long neededMb = Math.ceilDiv(3 * kind.harnessBytes(shape), 1 << 20);
        if (neededMb > limits.memoryMb()) {
            throw new BadInputException("The shape " + shape + " needs memory_mb = " + neededMb
                    + " or more under [limits], but it is " + limits.memoryMb() + ".");
        }
    }

    private static SandboxLimits limits(Section limits) {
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

    private static Duration seconds(Section limits, String key, Duration otherwise) {
        return limits.has(key) ? Duration.ofMillis(Math.round(1000 * limits.number(key, 0.01, 3600))) : otherwise;
    }

    private static List<RubricItem> rubric(Section top, Kind kind, Consumer<String> shapeCheck) {
        List<RubricItem> rubric = new ArrayList<>();
        for (Section section : top.sections("rubric")) {
            if (!section.has("check")) {
                section.allowOnly(
                        "name",
                        "points",
                        "check",
                        "suites",
                        "shapes",
                        HIDDEN,
                        "uses",
                        "avoids",
                        "shape",
                        "baseline",
                        "zero",
                        "full");
            }
            RubricItem item = switch (section.choice("check", List.of("cases", "technique", "speed"))) {
                case "cases" -> cases(section, kind, shapeCheck);
                case "technique" -> technique(section, kind);
                default -> speed(section, kind, shapeCheck);
            };
            if (rubric.stream().anyMatch(earlier -> earlier.name().equals(item.name()))) {
                throw section.mistake("name", "An earlier item has this name. Give each item its own.");
            }
            rubric.add(item);
        }
        if (rubric.stream().noneMatch(RubricItem.Cases.class::isInstance)) {
            throw top.mistake(
                    "rubric", "The rubric needs an item with check = \"cases\", so that wrong code earns nothing.");
        }
        return List.copyOf(rubric);
    }

    private static RubricItem cases(Section item, Kind kind, Consumer<String> shapeCheck) {
        item.allowOnly("name", "points", "check", "suites", "shapes", HIDDEN);
        List<String> suites = item.texts("suites", Section.among("suite", kind.suites()));
        List<String> shapes = item.texts("shapes", shapeCheck);
        if (suites.isEmpty() && shapes.isEmpty()) {
            throw item.mistake("check", "This item needs suites or shapes, so that students can check it too.");
        }
        return new RubricItem.Cases(item.text("name"), points(item), suites, shapes, item.texts(HIDDEN, shapeCheck));
    }

    private static RubricItem technique(Section item, Kind kind) {
        item.allowOnly("name", "points", "check", "uses", "avoids");
        List<String> uses = item.texts("uses", kind::requireTechnique);
        List<String> avoids = item.texts("avoids", kind::requireTechnique);
        if (uses.isEmpty() && avoids.isEmpty()) {
            throw item.mistake("check", "This item needs uses or avoids.");
        }
        return new RubricItem.Technique(item.text("name"), points(item), uses, avoids);
    }

    private static RubricItem speed(Section item, Kind kind, Consumer<String> shapeCheck) {
        item.allowOnly("name", "points", "check", "shape", "baseline", "zero", "full");
        List<String> rungs = Variants.all().stream()
                .filter(variant -> variant.workload() == kind.workload() && variant.role() != Variant.Role.CHOOSER)
                .map(Variant::name)
                .toList();
        double zero = item.number("zero", 0.0001, 100_000);
        double full = item.number("full", 0.0001, 100_000);
        if (full <= zero) {
            throw item.mistake("full", "full must be more than zero, the ratio at which points begin.");
        }
        String shape = item.text("shape", shapeCheck);
        return new RubricItem.Speed(item.text("name"), points(item), shape, item.choice("baseline", rungs), zero, full);
    }

    private static double points(Section item) {
        return item.number("points", 0.01, 10_000);
    }
}
