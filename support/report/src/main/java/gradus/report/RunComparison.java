package gradus.report;

import gradus.core.Workload;
import gradus.report.Figure.Panel;
import gradus.report.Plot.Axis;
import gradus.report.Plot.Bar;
import gradus.report.Plot.Bars;
import gradus.report.Plot.Scale;
import gradus.report.Report.Difference;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The same variant on the same problem in several runs, each against the first of them that has it. */
final class RunComparison {
    private static final List<String> HEADINGS = List.of(
            "problem",
            "variant",
            "run",
            "workers",
            "status",
            "median (ms)",
            "low",
            "high",
            "speed over the first",
            "verdict");

    /** A row with the run that it is from. */
    private record Entry(Run run, Row row) {}

    /** Two or more entries, of which the first is the reference. */
    private record Match(List<Entry> entries) {
        Row first() {
            return entries.getFirst().row;
        }

        List<Entry> others() {
            return entries.subList(1, entries.size());
        }

        double ratio(Entry entry) {
            return first().seconds().value() / entry.row.seconds().value();
        }

        String verdict(Entry entry) {
            if (entry.row.seconds().isWithinNoiseOf(first().seconds())) {
                return "within noise";
            }
            return ratio(entry) > 1 ? "faster" : "slower";
        }
    }

    private final List<Run> runs;
    private final List<Match> matches = new ArrayList<>();

    RunComparison(List<Run> runs) {
        this.runs = runs;
        for (Workload workload : Workload.values()) {
            runs.stream()
                    .flatMap(run -> run.timed(workload).stream().map(row -> new Entry(run, row)))
                    .collect(Collectors.groupingBy(
                            entry -> List.of(entry.row.problem(), entry.row.name()),
                            LinkedHashMap::new,
                            Collectors.toList()))
                    .values()
                    .forEach(this::match);
        }
    }

    /** Pairs equal worker counts; and the largest of each run, which is how a laptop compares with a cluster. */
    private void match(List<Entry> same) {
        Map<String, List<Entry>> byWorkers = new LinkedHashMap<>();
        Map<String, Entry> widest = new LinkedHashMap<>();
        for (Entry entry : same) { // A run's rows ascend by workers.
            byWorkers
                    .computeIfAbsent(entry.row.workers(), _ -> new ArrayList<>())
                    .add(entry);
            widest.put(entry.run.label(), entry);
        }
        Stream.concat(byWorkers.values().stream(), Stream.of(List.copyOf(widest.values())))
                .filter(entries -> entries.stream()
                                .map(entry -> entry.run.label())
                                .distinct()
                                .count()
                        > 1)
                .map(Match::new)
                .filter(match -> !matches.contains(match))
                .forEach(matches::add);
    }

    List<Difference> differences() {
        return matches.stream()
                .flatMap(match -> match.others().stream()
                        .map(entry -> new Difference(
                                entry.row.problem().workload().id(),
                                entry.row.problem().toString(),
                                entry.row.name(),
                                entry.run.label(),
                                entry.row.workers(),
                                match.entries.getFirst().run.label(),
                                match.first().workers(),
                                match.ratio(entry),
                                match.verdict(entry))))
                .toList();
    }

    Figure figure() {
        List<Panel> panels = new ArrayList<>();
        String hardware =
                runs.stream().map(run -> run.label() + ": " + run.hardware()).collect(Collectors.joining(". "));
        matches.stream()
                .collect(Collectors.groupingBy(
                        match -> match.first().problem(), LinkedHashMap::new, Collectors.toList()))
                .forEach((problem, own) -> {
                    List<String> notes = Row.caveats(own.stream()
                            .flatMap(match -> match.entries.stream())
                            .map(Entry::row)
                            .toList());
                    String choice = problem.workload().id() + " " + problem;
                    panels.add(new Panel("", hardware, choice, "", bars(problem, own), null, notes));
                    panels.add(new Panel("", hardware, choice, "", null, table(choice, own), List.of()));
                });
        return new Figure(
                "comparison",
                "The runs side by side",
                "Each bar is measured against the first of its group. A difference is within the noise if the 95%"
                        + " intervals overlap or it is under 5%, which two runs of one program often differ by.",
                "gradus bench matmul --sizes 1000  # the same sizes and options for each file",
                panels);
    }

    private static Bars bars(Problem problem, List<Match> matches) {
        List<Bar> bars = new ArrayList<>();
        for (Match match : matches) {
            bars.add(bar(match.first().name(), match.entries.getFirst(), ""));
            for (Entry entry : match.others()) {
                double ratio = match.ratio(entry);
                bars.add(bar(
                        "",
                        entry,
                        switch (match.verdict(entry)) {
                            case "faster" -> "▲ " + Text.factor(ratio) + " faster";
                            case "slower" -> "▼ " + Text.factor(1 / ratio) + " slower";
                            default -> "≈ within noise";
                        }));
            }
        }
        return new Bars(new Axis(problem.unit(), Scale.LOG10), List.of(problem.unit(), "difference"), bars, null);
    }

    private static Bar bar(String name, Entry entry, String difference) {
        Row row = entry.row;
        return new Bar(
                name,
                entry.run.label() + (row.workers().isEmpty() ? "" : ", " + row.workers()),
                entry.run.label(),
                false,
                row.speed(),
                row.extrapolated(),
                List.of(row.marked(Text.speed(row.speed().value())), difference),
                row.tip());
    }

    private static DataTable table(String title, List<Match> matches) {
        List<List<String>> rows = new ArrayList<>();
        for (Match match : matches) {
            for (Entry entry : match.entries) {
                Row row = entry.row;
                List<String> cells = new ArrayList<>(List.of(
                        row.problem().sizes(), row.name(), entry.run.label(), row.workers(), ResultTables.status(row)));
                cells.addAll(Text.milliseconds(row.seconds()));
                if (match.others().contains(entry)) {
                    cells.addAll(List.of(Text.plain(match.ratio(entry)), match.verdict(entry)));
                }
                rows.add(cells);
            }
        }
        return DataTable.of(title, HEADINGS, rows, List.of());
    }
}
