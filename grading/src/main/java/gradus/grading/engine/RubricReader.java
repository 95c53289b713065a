package gradus.grading.engine;

import gradus.core.BadInputException;
import gradus.grading.assignment.CountedProblem;
import gradus.grading.assignment.GpuMeasure;
import gradus.grading.assignment.GradedProblem;
import gradus.grading.assignment.RubricItem;
import gradus.grading.assignment.StudentInterface;
import gradus.grading.mpj.MpjApi;
import gradus.grading.sandbox.SandboxLimits;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;

/** Reads the [[rubric]] items of an assignment file. */
record RubricReader(StudentInterface api, SandboxLimits limits) {
    /** Those of every kind of item, so that a misspelt "check" is reported as such. */
    private static final String KEYS =
            "name points check suites shapes hidden_shapes uses avoids shape baseline zero full file threads ranks count which max_messages max_bytes max_chain max_partners calls min_elements min_tags";

    List<RubricItem> read(TomlSection top) {
        List<String> checks = Stream.concat(Stream.of("cases", "technique", "speed", "manual"), api.checks().stream())
                .toList();
        List<RubricItem> rubric = new ArrayList<>();
        for (TomlSection section : top.sections("rubric")) {
            if (!section.has("check")) {
                section.allowOnly(KEYS.split(" ", -1));
            }
            RubricItem item = switch (section.choice("check", checks)) {
                case "cases" -> cases(section);
                case "technique" -> technique(section);
                case "races" -> new RubricItem.Races(section.text("name"), points(section), onlyThreads(section));
                case "lock-free" ->
                    new RubricItem.LockFree(section.text("name"), points(section), onlyThreads(section));
                case "parallelism" -> parallelism(section);
                case "messages" -> messages(section);
                case "sharing" -> sharing(section);
                case "calls" -> calls(section);
                case "counts" -> counts(section);
                case "manual" -> manual(section);
                default -> speed(section);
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

    private RubricItem cases(TomlSection item) {
        allowOnly(item, "suites", "shapes", AssignmentFile.HIDDEN);
        List<String> known =
                api.problem().suites().stream().map(GradedProblem.Suite::name).toList();
        List<String> suites = item.texts("suites", TomlSection.among("suite", known));
        List<String> shapes = item.texts("shapes", this::requireShape);
        if (suites.isEmpty() && shapes.isEmpty()) {
            throw item.mistake("check", "This item needs suites or shapes, so that students can check it too.");
        }
        return new RubricItem.Cases(
                item.text("name"), points(item), suites, shapes, item.texts(AssignmentFile.HIDDEN, this::requireShape));
    }

    private RubricItem technique(TomlSection item) {
        allowOnly(item, "uses", "avoids");
        List<String> uses = item.texts("uses", api.language()::requireTechnique);
        List<String> avoids = item.texts("avoids", api.language()::requireTechnique);
        if (uses.isEmpty() && avoids.isEmpty()) {
            throw item.mistake("check", "This item needs uses or avoids.");
        }
        return new RubricItem.Technique(item.text("name"), points(item), uses, avoids);
    }

    private RubricItem speed(TomlSection item) {
        allowOnly(item, "shape", "baseline", "zero", "full");
        double zero = item.number("zero", 0.0001, 100_000), full = full(item, zero, 0.0001, 100_000);
        String shape = shape(item);
        return new RubricItem.Speed(
                item.text("name"),
                points(item),
                shape,
                item.choice("baseline", api.problem().baselines()),
                zero,
                full);
    }

    private RubricItem sharing(TomlSection item) {
        allowOnly(item, "shape", "ranks", "zero", "full");
        int ranks = item.count("ranks", 2, 16, 4);
        double zero = item.number("zero", 1, ranks), full = full(item, zero, 1, ranks);
        return new RubricItem.Sharing(item.text("name"), points(item), shape(item), ranks, zero, full);
    }

    private RubricItem calls(TomlSection item) {
        allowOnly(item, "shape", "ranks", "calls", "min_elements", "min_tags");
        List<String> calls = item.texts("calls", TomlSection.among("call", MpjApi.CALLS));
        if (calls.isEmpty()) {
            throw item.mistake("check", "This item needs calls, such as calls = [\"Bcast\"].");
        }
        return new RubricItem.Calls(
                item.text("name"),
                points(item),
                shape(item),
                item.count("ranks", 2, 16, 4),
                calls,
                item.count("min_elements", 0, Integer.MAX_VALUE, 0),
                item.count("min_tags", 0, 1000, 0));
    }

    private RubricItem counts(TomlSection item) {
        allowOnly(item, "shape", "count", "baseline", "zero", "full");
        CountedProblem counted = (CountedProblem) api.problem();
        GpuMeasure measure = item.choice("count", List.of(GpuMeasure.values()), each -> each.key);
        double zero = item.number("zero", 0.0001, 100_000), full = full(item, zero, 0.0001, 100_000);
        String shape = item.text("shape", counted::requireCountable),
                baseline = item.choice("baseline", counted.countBaselines());
        return new RubricItem.Counts(item.text("name"), points(item), shape, measure, baseline, zero, full);
    }

    private static int onlyThreads(TomlSection item) {
        allowOnly(item, "threads");
        return item.count("threads", 2, 16, 4);
    }

    private RubricItem parallelism(TomlSection item) {
        allowOnly(item, "shape", "threads", "zero", "full");
        int threads = item.count("threads", 2, 32, 8);
        double zero = item.number("zero", 1, threads), full = full(item, zero, 1, threads);
        return new RubricItem.Parallelism(item.text("name"), points(item), shape(item), threads, zero, full);
    }

    private RubricItem messages(TomlSection item) {
        allowOnly(item, "shape", "ranks", "which", "max_messages", "max_bytes", "max_chain", "max_partners");
        Map<String, Double> most = RubricItem.Messages.MEASURES.stream()
                .filter(measure -> item.has("max_" + measure))
                .collect(Collectors.toMap(measure -> measure, measure -> item.number("max_" + measure, 1, 1e15)));
        if (most.isEmpty()) {
            throw item.mistake("check", "This item needs max_messages, max_bytes, max_chain or max_partners.");
        }
        String which = item.has("which") ? item.choice("which", List.of("all", "bulk", "final")) : "all";
        return new RubricItem.Messages(
                item.text("name"), points(item), shape(item), item.count("ranks", 2, 64, 16), which, most);
    }

    private static double full(TomlSection item, double zero, double least, double most) {
        double full = item.number("full", least, most);
        if (full <= zero) {
            throw item.mistake("full", "full must be more than zero, the ratio at which points begin.");
        }
        return full;
    }

    static RubricItem manual(TomlSection item) {
        allowOnly(item, "file");
        String file = item.has("file") ? item.text("file", RubricReader::requireFileName) : "ANSWERS.md";
        return new RubricItem.Manual(item.text("name"), points(item), file);
    }

    private static void requireFileName(String name) {
        if (!name.matches("[\\p{L}\\p{N}_][\\p{L}\\p{M}\\p{N}_. -]*")) {
            throw new BadInputException("file must be the name of one file, without a folder, such as ANSWERS.md.");
        }
    }

    /** These keys, beside those that every item has. */
    private static void allowOnly(TomlSection item, String... keys) {
        item.allowOnly(ArrayUtils.insert(0, keys, "name", "points", "check"));
    }

    private String shape(TomlSection item) {
        return item.text("shape", this::requireShape);
    }

    private static double points(TomlSection item) {
        return item.number("points", 0.01, 10_000);
    }

    private void requireShape(String shape) {
        requireShape(api.problem(), limits, shape);
    }

    /** A child holds two calls' arrays at once, and must not run out of memory through no fault of the student's. */
    static void requireShape(GradedProblem problem, SandboxLimits limits, String shape) {
        long neededMb = Math.ceilDiv(3 * problem.harnessBytes(shape), 1 << 20);
        if (neededMb > limits.memoryMb()) {
            throw new BadInputException("The shape " + shape + " needs memory_mb = " + neededMb
                    + " or more under [limits], but it is " + limits.memoryMb() + ".");
        }
    }
}
