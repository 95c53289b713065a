package gradus.report;

import gradus.core.Workload;
import java.util.List;
import java.util.Optional;

/**
 * One variant on more and more workers, which are threads or ranks. In strong scaling they share one product; in weak
 * scaling each has as many rows of its own.
 */
record ScalingSeries(Run run, boolean weak, List<Row> rows) {

    /** A rank count that the run's model speaks of. */
    record Prediction(int ranks, double seconds, double speedup, double efficiency, boolean measured) {}

    /** Found from the shapes alone, so a sweep counts however it was asked for. */
    static List<ScalingSeries> of(Run run, boolean weak) {
        List<Row> rows =
                run.timed(Workload.MATMUL).stream().filter(Row::isFixed).toList();
        return Run.groups(rows, row -> List.of(name(row), size(row, weak)))
                .map(same -> same.stream().sorted(Row.BY_WORKERS).toList())
                .filter(same -> workers(same.getLast()) > workers(same.getFirst()))
                .map(same -> new ScalingSeries(run, weak, same))
                .toList();
    }

    static int workers(Row row) {
        return row.ranks().orElse(row.threads());
    }

    String name() {
        return name(first());
    }

    String size() {
        return size(first(), weak);
    }

    String kind() {
        return first().ranks().isPresent() ? "ranks" : "threads";
    }

    Row first() {
        return rows.getFirst();
    }

    /** Over the first run, which counts as its workers' worth. On GPUs from end to end, where the messages are. */
    Estimate speedup(Row row) {
        return rate(row).times(workers(first()) / rate(first()).value());
    }

    /** For each core or GPU that the workers really had. */
    Estimate efficiency(Row row) {
        return rate(row).times(1 / rate(first()).value() / hardwareGrowth(row));
    }

    /**
     * The share of the time that would have to be serial to explain this speedup: by Amdahl's law (the Karp-Flatt
     * metric), or by Gustafson's for weak scaling. Empty where no hardware was added.
     */
    Optional<Double> serialFraction(Row row) {
        double p = hardwareGrowth(row), s = rate(row).value() / rate(first()).value();
        return p <= 1 ? Optional.empty() : Optional.of(weak ? (p - s) / (p - 1) : (p / s - 1) / (p - 1));
    }

    boolean isCrowded() {
        return hardwareGrowth(rows.getLast()) < (double) workers(rows.getLast()) / workers(first());
    }

    List<Prediction> predictions() {
        return run.json().list("models").stream()
                .filter(this::isOwn)
                .limit(1)
                .flatMap(model -> model.list("predictions").stream())
                .map(json -> {
                    double seconds = json.get("modelSeconds").positive();
                    double rate = Problem.of(Workload.MATMUL, json).work() / seconds;
                    return new Prediction(
                            json.get("ranks").count(),
                            seconds,
                            rate * workers(first()) / rate(first()).value(),
                            json.get("efficiency").positive(),
                            json.has("measuredSeconds"));
                })
                .toList();
    }

    private boolean isOwn(Fields model) {
        return model.get("variant").text().equals(first().name())
                && model.get("scaling").text().equals(weak ? "weak" : "strong")
                && model.get("threadsPerRank").count() == first().threads()
                && model.list("predictions").stream()
                        .limit(1)
                        .anyMatch(start -> start.get("ranks").count() == workers(first())
                                && Problem.of(Workload.MATMUL, start).equals(first().problem()));
    }

    private double hardwareGrowth(Row row) {
        return (double) hardware(row) / hardware(first());
    }

    private int hardware(Row row) {
        return row.ranks().isEmpty()
                ? Math.min(row.threads(), run.cores())
                : row.json().get(row.onGpu() ? "gpus" : "cores").count();
    }

    private static Estimate rate(Row row) {
        return row.endToEndSeconds().rate(row.problem().work());
    }

    private static String name(Row row) {
        boolean teams = row.ranks().isPresent() && row.threads() > 1;
        return row.name() + (teams ? " (" + row.threads() + " threads a rank)" : "");
    }

    private static String size(Row row, boolean weak) {
        Fields json = row.json();
        int m = json.get("m").count(), sharers = weak ? workers(row) : 1;
        String rows = m % sharers == 0 ? Integer.toString(m / sharers) : m + "/" + sharers;
        return rows + "x" + json.get("n").count() + "x" + json.get("k").count();
    }
}
