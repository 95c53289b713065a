package gradus.report.data;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.averagingDouble;

import gradus.core.Variant.Role;
import gradus.harness.results.Result;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * One variant's speed over its yardstick, across all the sizes at which both were timed. The components are JSON keys.
 *
 * @param variant or {@link #BEST}
 * @param options what the problems share beside their sizes, such as the kind of input
 * @param extrapolated whether either side of any ratio was
 */
public record Summary(
        String workload,
        String variant,
        String workers,
        String options,
        String vendor,
        int sizes,
        double geometricMean,
        double worst,
        String worstSize,
        boolean extrapolated) {

    /** Stands for whichever rung was fastest at each size. */
    public static final String BEST = "best rung";

    /** A summary for each variant that has a ratio at two sizes or more, and for the best of several rungs. */
    public static List<Summary> of(Run run, String workload) {
        List<Summary> summaries = new ArrayList<>();
        comparable(run, workload).forEach(all -> {
            Run.groups(all, Result::label)
                    .filter(own -> own.size() > 1)
                    .forEach(own -> summaries.add(of(run, own.getFirst().variant(), own)));
            List<Result> best = best(all);
            if (best.size() > 1 && all.size() > best.size()) {
                summaries.add(of(run, BEST, best));
            }
        });
        return summaries;
    }

    /** The rungs that were asked for and have a ratio, grouped by options and by the yardstick with its hardware. */
    public static Stream<List<Result>> comparable(Run run, String workload) {
        List<Result> rungs = run.timed(
                workload,
                row -> row.is(Role.RUNG)
                        && row.ratios().vendorRatio() != null
                        && run.stored().results().contains(row));
        return Run.groups(
                rungs,
                row -> List.of(
                        row.problem().options(), String.valueOf(row.ratios().vendor()), row.workers()));
    }

    /** The fastest at each size. */
    public static List<Result> best(List<Result> rows) {
        return Run.groups(rows, Result::problem)
                .map(same -> Collections.max(same, Comparator.comparingDouble(Summary::ratio)))
                .toList();
    }

    public static double ratio(Result row) {
        return requireNonNull(row.ratios().vendorRatio());
    }

    private static Summary of(Run run, String variant, List<Result> rows) {
        Result worst = Collections.min(rows, Comparator.comparingDouble(Summary::ratio));
        return new Summary(
                worst.workload(),
                variant,
                worst.workers(),
                worst.problem().options(),
                String.valueOf(worst.ratios().vendor()),
                rows.size(),
                Math.exp(rows.stream().collect(averagingDouble(row -> Math.log(ratio(row))))),
                ratio(worst),
                worst.problem().sizes(),
                rows.stream().anyMatch(row -> run.isExtrapolated(row, ratio(row))));
    }
}
