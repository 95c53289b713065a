package gradus.report.chart;

import gradus.harness.results.Result;
import gradus.report.chart.Figure.Panel;
import gradus.report.data.Run;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * How to draw one {@link Figure} for any runs.
 *
 * @param panels those of one run; none if it measured nothing that this chart shows
 */
public record Chart(String id, String title, String reading, String command, Function<Run, Stream<Panel>> panels) {
    /** The panels of each problem, from the timed rows that are wanted, each on its most workers. */
    public static Function<Run, Stream<Panel>> byProblem(
            String workload, Predicate<Result> wanted, BiFunction<Run, List<Result>, Stream<Panel>> ofProblem) {
        return run -> Run.groups(Run.widest(run.timed(workload, wanted)), Result::problem)
                .flatMap(rows -> ofProblem.apply(run, rows));
    }

    public Figure draw(List<Run> runs) {
        return new Figure(
                id, title, reading, command, runs.stream().flatMap(panels).toList());
    }
}
