package gradus.report.data;

import gradus.harness.results.Result;
import gradus.report.text.Figures;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One run's results, in the order in which tables and charts show them.
 *
 * @param label empty if it is the only run
 * @param rows results and baselines alike, by size and then up the ladder
 */
public record Run(String label, Results stored, List<Result> rows) {

    public static Run of(String label, Results stored) {
        List<Result> rows = Stream.concat(stored.results().stream(), stored.baselines().stream())
                .sorted(Comparator.comparingDouble((Result row) -> row.problem().work())
                        .thenComparing(row -> row.problem().title())
                        .thenComparingInt(row -> stored.variants().indexOf(row.facts()))
                        .thenComparing(Result.BY_WORKERS))
                .toList();
        return new Run(label, stored, rows);
    }

    public List<Result> rows(String workload) {
        return rows.stream().filter(row -> row.workload().equals(workload)).toList();
    }

    /** The rows that have a speed. A layer with no tokens has a time, but no speed. */
    public List<Result> timed(String workload) {
        return timed(workload, _ -> true);
    }

    public List<Result> timed(String workload, Predicate<Result> wanted) {
        return rows(workload).stream()
                .filter(row -> row.ok() && row.problem().work() > 0 && wanted.test(row))
                .toList();
    }

    /** Whether either side of one of a row's ratios was extrapolated. The other side is the row whose time gives it. */
    public boolean isExtrapolated(Result row, double ratio) {
        return row.isExtrapolated()
                || rows.stream()
                        .anyMatch(other -> other.isExtrapolated()
                                && other.problem().equals(row.problem())
                                && Math.abs(other.seconds().over(row.seconds()) / ratio - 1) < 1e-9);
    }

    public String hardware() {
        return Figures.machine(stored.machine());
    }

    /** The items that share a key, in the order in which the keys first appear. */
    public static <T> Stream<List<T>> groups(List<T> items, Function<T, ?> key) {
        return items.stream()
                .collect(Collectors.groupingBy(key, LinkedHashMap::new, Collectors.toList()))
                .values()
                .stream();
    }

    /** Of each variant and problem, the row with the most workers. Taking the fastest would favour a lucky time. */
    public static List<Result> widest(List<Result> rows) {
        return groups(rows, row -> List.of(row.variant(), row.problem()))
                .map(same ->
                        Collections.max(same, Comparator.comparing(Result::ok).thenComparing(Result.BY_WORKERS)))
                .toList();
    }
}
