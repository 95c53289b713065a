package gradus.report;

import gradus.core.Tier;
import gradus.core.Variant.Role;
import gradus.core.Words;
import gradus.core.Workload;
import gradus.harness.bench.Status;
import gradus.report.text.Figures;
import gradus.report.text.Footnotes;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** One result of either workload. Keys that only one chart needs are left in {@code json} for it. */
record Row(String name, Place place, Problem problem, Status status, Fields json) {

    /** A variant's place on its ladder. */
    record Place(int order, Role role, Tier tier, boolean tensorCores) {}

    /** From the smallest share of the machine to the largest. */
    static final Comparator<Row> BY_WORKERS = Comparator.comparingLong(
                    (Row row) -> (long) row.threads() * row.ranks().orElse(1))
            .thenComparingInt(row -> row.multiprocessors().orElse(Integer.MAX_VALUE));

    boolean ok() {
        return status == Status.OK;
    }

    boolean isRung() {
        return place.role == Role.RUNG;
    }

    boolean isYardstick() {
        return place.role == Role.YARDSTICK;
    }

    /** Whether it is tied to one kind of hardware, which {@code auto} is not. */
    boolean isFixed() {
        return place.role != Role.CHOOSER;
    }

    boolean onGpu() {
        return place.tier.onGpu();
    }

    boolean isNormWise() {
        return json.find("accuracy").map(Fields::text).orElse("").equals("norm-wise");
    }

    boolean extrapolated() {
        return json.find("extrapolated").map(Fields::flag).orElse(false);
    }

    int threads() {
        return json.get("threads").count();
    }

    /** Of a distributed product. A layer's ranks are part of its problem. */
    Optional<Integer> ranks() {
        return json.find("ranks").filter(_ -> isProduct()).map(Fields::count);
    }

    Optional<Integer> multiprocessors() {
        return json.find("multiprocessors").map(Fields::count);
    }

    /** What it ran on; empty for one whole GPU. */
    String workers() {
        if (onGpu()) {
            return multiprocessors()
                    .map(count -> Words.count(count, "SM"))
                    .or(() -> ranks().map(count -> Words.count(count, "rank")))
                    .orElse("");
        }
        return ranks().map(count -> Words.count(count, "rank") + " of ").orElse("") + Words.count(threads(), "thread");
    }

    /** Its name, with its workers where there could have been others. */
    String label() {
        boolean alone = workers().isEmpty() || (!place.tier.usesThreads() && !onGpu());
        return alone ? name : name + " (" + workers() + ")";
    }

    /** Of a product, or of a dispatch plus its combine. */
    Estimate seconds() {
        return isProduct()
                ? Estimate.read(json.get("medianSeconds"), json.get("intervalSeconds"))
                : Estimate.ofSamples(samples("samples"));
    }

    /** From Java arrays to Java arrays, which differs only on a GPU. */
    Estimate endToEndSeconds() {
        return json.has("endToEndSamples") ? Estimate.ofSamples(samples("endToEndSamples")) : seconds();
    }

    /** Of "dispatch" or "combine". */
    Estimate seconds(String step) {
        return Estimate.read(json.get(step + "Seconds"), json.get(step + "IntervalSeconds"));
    }

    Estimate speed() {
        return seconds().rate(problem.work());
    }

    List<Double> samples(String key) {
        List<Double> samples =
                json.get(key).elements().stream().map(Fields::positive).toList();
        json.get(key).require(!samples.isEmpty(), "a list of seconds");
        return samples;
    }

    /** Marks a figure that was scaled up from part of the problem. */
    String marked(String figure) {
        return (extrapolated() ? "~" : "") + figure;
    }

    /** The lines of its tooltip. */
    List<String> tip(String... more) {
        Stream<String> figures = ok()
                ? Stream.of(
                        marked(speed().describe(Figures::number)) + " " + problem.unit(),
                        marked(seconds().describe(Text::seconds)))
                : Stream.of(outcome());
        return Stream.of(Stream.of(label(), problem.sizes()), figures, Stream.of(more))
                .flatMap(lines -> lines)
                .toList();
    }

    /** What a reader must know before trusting these rows' figures, each remark once. */
    static List<String> caveats(List<Row> rows) {
        Footnotes notes = new Footnotes();
        for (Row row : rows) {
            notes.add(row.name, row.ok() ? null : row.outcome());
            notes.add(
                    row.name, row.extrapolated() ? "extrapolated from part of the problem (~, pale or hollow)." : null);
            notes.add(row.name, row.ok() && row.isNormWise() ? Footnotes.NORM_WISE : null);
            if (!row.isProduct() && row.place.tier.compareTo(Tier.GPU) >= 0) { // It says what these ranks shared.
                row.json.find("detail").ifPresent(detail -> notes.add(row.name, detail.text()));
            }
            for (String key : List.of("fallback", "warning", "caveat")) {
                row.json.find(key).ifPresent(remark -> notes.add(row.name, remark.text()));
            }
        }
        return notes.lines();
    }

    private String outcome() {
        return status + json.find("reason").map(reason -> ": " + reason.text()).orElse("");
    }

    private boolean isProduct() {
        return problem.workload() == Workload.MATMUL;
    }
}
