package gradus.harness.ep.bench;

import gradus.core.ep.EpJob;
import gradus.harness.bench.Statistics;
import java.io.Serializable;
import java.util.List;
import java.util.function.Function;

/**
 * The seconds of one dispatch, the experts after it, and one combine, as the job reports them.
 *
 * @param wall all three by the caller's own clock, which also counts handing the orders out
 */
public record Round(double dispatch, double experts, double combine, double wall) implements Serializable {

    static Round of(EpJob job, Runnable afterDispatch) {
        long start = System.nanoTime();
        double dispatch = job.dispatch();
        afterDispatch.run();
        double experts = job.runExperts(), combine = job.combine();
        return new Round(dispatch, experts, combine, (System.nanoTime() - start) / 1e9);
    }

    /** Each figure's median, taken by itself. */
    public static Round median(List<Round> rounds) {
        return new Round(
                Statistics.median(each(rounds, Round::dispatch)),
                Statistics.median(each(rounds, Round::experts)),
                Statistics.median(each(rounds, Round::combine)),
                Statistics.median(each(rounds, Round::wall)));
    }

    static List<Double> each(List<Round> rounds, Function<Round, Double> figure) {
        return rounds.stream().map(figure).toList();
    }

    double total() {
        return dispatch + experts + combine;
    }

    Round times(double factor) {
        return new Round(dispatch * factor, experts * factor, combine * factor, wall * factor);
    }
}
