package gradus.report;

import gradus.core.GpuCeiling.OnTensorCores;
import gradus.core.Tier;
import gradus.core.Variant;
import gradus.core.Variant.Role;
import gradus.core.Variants;
import gradus.core.Workload;
import gradus.harness.bench.Status;
import gradus.report.Row.Place;
import gradus.report.text.Machines;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One results file.
 *
 * @param label empty if it is the page's only one
 * @param rows results and baselines alike, by size and then up the ladder
 */
record Run(String label, Fields json, List<Row> rows) {

    static Run of(String label, Fields json) {
        Map<String, Place> places = places(json);
        List<Row> rows = Stream.concat(json.get("results").elements().stream(), json.list("baselines").stream())
                .map(result -> row(result, places))
                .sorted(Comparator.comparingDouble((Row row) -> row.problem().work())
                        .thenComparing(row -> row.problem().toString())
                        .thenComparingInt(row -> row.place().order())
                        .thenComparing(Row.BY_WORKERS))
                .toList();
        return new Run(label, json, rows);
    }

    /** A file that does not list its variants gets the places of those that are installed. */
    private static Map<String, Place> places(Fields json) {
        Map<String, Place> places = new HashMap<>();
        for (Fields variant : json.list("variants")) {
            places.put(
                    variant.get("workload").text() + " " + variant.get("name").text(),
                    new Place(
                            places.size(),
                            variant.get("role").word(Role.class),
                            variant.get("tier").word(Tier.class),
                            variant.get("tensorCores").flag()));
        }
        for (Variant variant : Variants.all()) {
            places.putIfAbsent(
                    variant.workload().id() + " " + variant.name(),
                    new Place(places.size(), variant.role(), variant.rung().tier(), variant instanceof OnTensorCores));
        }
        return places;
    }

    private static Row row(Fields result, Map<String, Place> places) {
        Workload workload = result.get("workload").word(Workload.class);
        String name = result.get("variant").text();
        Tier likely = result.has("endToEndSeconds") ? Tier.GPU : Tier.MULTICORE;
        Place place = places.computeIfAbsent(
                workload.id() + " " + name, _ -> new Place(places.size(), Role.RUNG, likely, false));
        return new Row(
                name, place, Problem.of(workload, result), result.get("status").word(Status.class), result);
    }

    List<Row> rows(Workload workload) {
        return rows.stream().filter(row -> row.problem().workload() == workload).toList();
    }

    /** The rows that have a speed. A layer with no tokens has a time, but none. */
    List<Row> timed(Workload workload) {
        return rows(workload).stream()
                .filter(row -> row.ok() && row.problem().work() > 0)
                .toList();
    }

    /** Files from before the key were written only at the end of a run. */
    boolean complete() {
        return json.find("complete").map(Fields::flag).orElse(true);
    }

    String hardware() {
        Fields machine = json.get("machine");
        return Machines.summary(
                machine.get("cpu").text(),
                cores(),
                machine.list("gpus").stream().map(Fields::text).toList());
    }

    int cores() {
        return json.get("machine").get("cores").count();
    }

    /** The rows that share a key, in the order in which the keys first appear. */
    static <K> Stream<List<Row>> groups(List<Row> rows, Function<Row, K> key) {
        return rows.stream()
                .collect(Collectors.groupingBy(key, LinkedHashMap::new, Collectors.toList()))
                .values()
                .stream();
    }

    /** Of each variant and problem, the row with the most workers: a rule that cannot pick a lucky time. */
    static List<Row> widest(List<Row> rows) {
        return groups(rows, row -> List.of(row.name(), row.problem()))
                .map(same -> Collections.max(same, Comparator.comparing(Row::ok).thenComparing(Row.BY_WORKERS)))
                .toList();
    }
}
