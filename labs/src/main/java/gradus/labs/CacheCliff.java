package gradus.labs;

import static gradus.labs.Explanation.text;

import gradus.core.matmul.MatmulJob;
import gradus.core.matmul.Shape;
import gradus.harness.bench.Sampler;
import gradus.harness.results.Estimate;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * The naive product at n = 1000 and at n = 1024, with the sizes around them, and the reordered product as the control.
 *
 * <p>{@code ./gradus lab cache-cliff}
 */
final class CacheCliff implements Lab<CacheCliff.Measured> {
    static final List<Integer> SIZES = List.of(1000, 1016, 1023, 1024, 1025, 1032, 1048);
    private static final int ROUND = 1000;
    private static final int POWER_OF_TWO = 1024;

    /** Every row of C walks all of B in the same way, so a few rows stand for the whole product. */
    private static final int ROWS = 8;

    /** In GFLOP/s, by n. */
    record Measured(Map<Integer, Estimate> naive, Map<Integer, Estimate> reordered) {}

    @Override
    public Card card() {
        return new Card(
                "cache-cliff",
                Level.SECOND_COURSE,
                "two products of nearly one size",
                "The textbook triple loop multiplies matrices of size 1000, and then of size 1024. That is 7% more"
                        + " arithmetic. How much more time does it take?",
                List.of(
                        "The triple loop walks down the columns of B. At n = 1024, the cells of a column lie"
                                + " exactly 4096 bytes apart. A cache picks a line's set from the low bits of its address,"
                                + " so the whole column competes for a few sets. It is gone before the next column could"
                                + " reuse it.",
                        "Walking along rows avoids that, and so does copying B into small panels, as the faster"
                                + " rungs do. Some caches scramble addresses, and have no such cliff."));
    }

    @Override
    public Measured measure(Setup setup) {
        return new Measured(
                rates("naive", SIZES, setup, setup.seconds() * 0.8),
                rates("reordered", List.of(ROUND, POWER_OF_TWO), setup, setup.seconds() * 0.2));
    }

    private static Map<Integer, Estimate> rates(String rung, List<Integer> sizes, Setup setup, double budget) {
        // Neither rung holds anything that needs closing.
        Map<Integer, MatmulJob> jobs =
                sizes.stream().collect(Collectors.toMap(n -> n, n -> setup.product(rung, shape(n))));
        return Rounds.estimate(budget, sizes, n -> shape(n).flops() / Sampler.seconds(Rounds.of(jobs, n)::run) / 1e9);
    }

    private static Shape shape(int n) {
        return new Shape(ROWS, n, n);
    }

    @Override
    public List<Picture> draw(Measured measured) {
        return List.of(
                Picture.medians("naive, down the columns of B: GFLOP/s", measured.naive, n -> "n = " + n)
                        .noting("Timed on the first " + ROWS + " rows of each product."),
                Picture.medians("reordered, along the rows of B: GFLOP/s", measured.reordered, n -> "n = " + n));
    }

    @Override
    public Explanation explain(Measured measured) {
        Estimate round = Rounds.of(measured.naive, ROUND), cliff = Rounds.of(measured.naive, POWER_OF_TWO);
        String seen = text(
                "The triple loop ran at %.2f GFLOP/s at 1000, and at %.2f at 1024.", round.median(), cliff.median());
        if (!round.isClearlyAbove(cliff)) {
            return Explanation.compare(seen, round, cliff);
        }
        Estimate beyond = Rounds.of(measured.naive, SIZES.getLast());
        if (!beyond.isClearlyAbove(cliff)) {
            return Explanation.notShown(
                    text("%s But it did not clearly recover at 1048 (%.2f).", seen, beyond.median()),
                    "So this run cannot tell the cliff from B having outgrown a cache.");
        }
        Estimate rowsRound = Rounds.of(measured.reordered, ROUND),
                rowsCliff = Rounds.of(measured.reordered, POWER_OF_TWO);
        return Explanation.shown(
                text(
                        "%s So the product takes %.1f times as long. Size is not the cause: at 1048 the speed is back to"
                                + " %.2f.",
                        seen, round.over(cliff) * Math.pow((double) POWER_OF_TWO / ROUND, 3), beyond.median()),
                rowsRound.isClearlyAbove(rowsCliff)
                        ? text(
                                "Walking along rows was also slower at 1024 here, by a factor of %.1f.",
                                rowsRound.over(rowsCliff))
                        : "Walking along rows showed no such cliff.");
    }
}
