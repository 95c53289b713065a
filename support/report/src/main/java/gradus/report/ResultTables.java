package gradus.report;

import gradus.core.Workload;
import gradus.report.Figure.Panel;
import gradus.report.text.Figures;
import gradus.report.text.Footnotes;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Every row of every run, whether it was timed, skipped or failed. */
final class ResultTables {
    private static final List<String> MATMUL = List.of(
            "size",
            "variant",
            "workers",
            "status",
            "median (ms)",
            "low",
            "high",
            "GFLOP/s",
            "over naive",
            "over sequential",
            "over vendor",
            "of peak",
            "error",
            "end to end (ms)",
            "low",
            "high");
    private static final List<String> EP = List.of(
            "tokens",
            "variant",
            "workers",
            "status",
            "dispatch (ms)",
            "low",
            "high",
            "p99",
            "over copy",
            "over alltoallv",
            "combine (ms)",
            "low",
            "high",
            "p99",
            "over copy",
            "over alltoallv");

    private ResultTables() {}

    static Figure of(Workload workload, List<Run> runs) {
        return new Figure(
                workload.id() + "-results",
                "All results",
                "Every time is a median, and low and high are the ends of its 95% interval. A ratio is our speed over"
                        + " the other's in the same run, so above 1 is faster.",
                "gradus bench " + workload.id(),
                Figure.panels(
                        runs,
                        run -> run.rows(workload).isEmpty()
                                ? Stream.empty()
                                : Stream.of(Panel.of(run, "", table(run, workload)))));
    }

    static String status(Row row) {
        return row.extrapolated() ? "extrapolated" : row.status().toString();
    }

    private static DataTable table(Run run, Workload workload) {
        boolean matmul = workload == Workload.MATMUL;
        List<Row> rows = run.rows(workload);
        List<List<String>> cells = new ArrayList<>();
        Footnotes details = new Footnotes();
        for (Row row : rows) {
            String size = matmul
                    ? row.problem().sizes()
                    : Long.toString((long) row.problem().size());
            List<String> line = new ArrayList<>(List.of(size, row.name(), row.ok() ? row.workers() : "", status(row)));
            if (row.ok()) {
                line.addAll(matmul ? product(row) : layer(row));
            }
            cells.add(line);
            row.json().find("chosen").ifPresent(chosen -> details.add(row.name(), "chose " + chosen.text() + "."));
            row.json().find("detail").ifPresent(detail -> details.add(row.name(), detail.text()));
        }
        String title = (matmul ? "matmul" : "ep") + " on " + run.hardware() + (run.complete() ? "" : " (interrupted)");
        Stream<String> layers = rows.stream()
                .filter(_ -> !matmul)
                .map(row -> "Layer: " + row.problem() + ".")
                .distinct();
        List<String> notes = Stream.of(layers, Row.caveats(rows).stream(), details.lines().stream())
                .flatMap(lines -> lines)
                .distinct()
                .toList();
        return DataTable.of(title, matmul ? MATMUL : EP, cells, notes);
    }

    private static List<String> product(Row row) {
        List<String> cells = new ArrayList<>(Text.milliseconds(row.seconds()));
        cells.add(Text.plain(row.speed().value()));
        Stream.of("speedupOverNaive", "speedupOverSequential", "vendorRatio", "shareOfPeak")
                .forEach(key -> cells.add(ratio(row, key)));
        cells.add(Figures.error(row.json().get("error").number()));
        if (row.json().has("endToEndSamples")) {
            cells.addAll(Text.milliseconds(row.endToEndSeconds()));
        }
        return cells;
    }

    private static List<String> layer(Row row) {
        List<String> cells = new ArrayList<>();
        for (String step : EpSteps.STEPS) {
            cells.addAll(Text.milliseconds(row.seconds(step)));
            boolean enough = row.samples(step + "Samples").size() >= 100;
            cells.add(
                    enough
                            ? Text.milliseconds(
                                    row.json().get(step + "P99Seconds").positive())
                            : "");
            cells.add(ratio(row, step + "CopyRatio"));
            cells.add(ratio(row, step + "AlltoallvRatio"));
        }
        return cells;
    }

    private static String ratio(Row row, String key) {
        return row.json().find(key).map(ratio -> Text.plain(ratio.number())).orElse("");
    }
}
