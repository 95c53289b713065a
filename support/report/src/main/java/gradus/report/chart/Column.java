package gradus.report.chart;

import gradus.harness.results.Estimate;
import gradus.harness.results.Result;
import gradus.report.data.Run;
import gradus.report.text.Figures;
import java.util.List;
import java.util.Optional;
import java.util.function.DoubleFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One figure of each row in a table of results.
 *
 * @param heading on the page, with the unit; empty if only the terminal shows it
 * @param brief its heading in the terminal; empty if only the page shows it
 * @param plain spells it for the page, so that a spreadsheet takes it for a number
 * @param readable spells it for the terminal
 */
public record Column(
        String heading,
        String brief,
        Function<Result, @Nullable Double> value,
        DoubleFunction<String> plain,
        DoubleFunction<String> readable,
        Mark mark) {

    /** When a figure gets the ~ of an extrapolated one. */
    public enum Mark {
        NEVER,
        /** If its row's times are. */
        WITH_ROW,
        /** If either side of the ratio is. */
        WITH_EITHER_SIDE
    }

    public static Column ratio(String heading, String brief, Function<Result, @Nullable Double> value) {
        return new Column(heading, brief, value, Figures::plain, Figures::number, Mark.WITH_EITHER_SIDE);
    }

    /** Empty if the row has no such figure. */
    String text(Run run, Result row, DoubleFunction<String> spelling) {
        Double figure = value.apply(row);
        if (figure == null) {
            return "";
        }
        boolean marked = mark == Mark.WITH_ROW
                ? row.isExtrapolated()
                : mark == Mark.WITH_EITHER_SIDE && run.isExtrapolated(row, figure);
        return (marked ? "~" : "") + spelling.apply(figure);
    }

    public static Column number(String heading, String brief, Function<Result, @Nullable Double> value) {
        return new Column(heading, brief, value, Figures::plain, Figures::number, Mark.WITH_ROW);
    }

    public static Column seconds(String name, String brief, Function<Result, @Nullable Double> value) {
        return new Column(
                name.isEmpty() ? "" : name + " (ms)",
                brief,
                value,
                Figures::milliseconds,
                Figures::seconds,
                Mark.WITH_ROW);
    }

    /** A median with its interval: both ends on the page, and half its width in the terminal. */
    public static List<Column> time(String name, String brief, Function<Result, @Nullable Estimate> time) {
        Function<Function<Estimate, Double>, Function<Result, @Nullable Double>> part = figure ->
                row -> Optional.ofNullable(time.apply(row)).map(figure).orElse(null);
        String prefix = name.equals("median") ? "" : name + " ";
        return List.of(
                seconds(name, brief, part.apply(Estimate::median)),
                seconds(prefix + "low", "", part.apply(Estimate::low)),
                seconds(prefix + "high", "", part.apply(Estimate::high)),
                new Column(
                        "",
                        brief.isEmpty() ? "" : "+-",
                        part.apply(own -> (own.high() - own.low()) / 2 / own.median()),
                        Figures::plain,
                        Figures::percent,
                        Mark.NEVER));
    }
}
