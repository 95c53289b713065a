package gradus.report.chart;

import gradus.harness.results.Estimate;
import gradus.harness.results.Result;
import gradus.report.data.Run;
import gradus.report.text.Figures;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One figure of each row in a table of results.
 *
 * @param heading on the page, with the unit; empty if only the terminal shows it
 * @param brief its heading in the terminal; empty if only the page shows it
 */
public record Column(String heading, String brief, Quantity quantity, Function<Result, @Nullable Double> value) {
    /** Decides how a figure is spelt, and whether it gets the ~ of an extrapolated one. */
    public enum Quantity {
        NUMBER,
        SECONDS,
        SHARE,
        RATIO,
        SPREAD,
        ERROR,
        COUNT
    }

    public static Column speed(String unit) {
        return new Column(unit, unit, Quantity.NUMBER, row -> row.speed().median());
    }

    public static Column ratio(String heading, String brief, Function<Result.Ratios, @Nullable Double> ratio) {
        return new Column(heading, brief, Quantity.RATIO, row -> ratio.apply(row.ratios()));
    }

    /** A median with its interval: both ends on the page, and half its width in the terminal. */
    public static List<Column> time(String name, String brief, Function<Result, @Nullable Estimate> time) {
        Function<Function<Estimate, Double>, Function<Result, @Nullable Double>> part = figure ->
                row -> Optional.ofNullable(time.apply(row)).map(figure).orElse(null);
        Function<Estimate, Double> spread = own -> (own.high() - own.low()) / 2 / own.median();
        String prefix = name.equals("median") ? "" : name + " ";
        return List.of(
                new Column(name + " (ms)", brief, Quantity.SECONDS, part.apply(Estimate::median)),
                new Column(prefix + "low (ms)", "", Quantity.SECONDS, part.apply(Estimate::low)),
                new Column(prefix + "high (ms)", "", Quantity.SECONDS, part.apply(Estimate::high)),
                new Column("", brief.isEmpty() ? "" : "+-", Quantity.SPREAD, part.apply(spread)));
    }

    /** On the page a figure is spelt so that a spreadsheet takes it for a number, and a missing one is left blank. */
    String text(Run run, Result row, boolean onPage) {
        Double figure = value.apply(row);
        if (figure == null) {
            return onPage ? "" : "-";
        }
        String text = switch (quantity) {
            case NUMBER, RATIO -> onPage ? Figures.plain(figure) : Figures.number(figure);
            case SECONDS -> onPage ? Figures.milliseconds(figure) : Figures.seconds(figure);
            case SHARE, SPREAD -> onPage ? Figures.plain(figure) : Figures.percent(figure);
            case ERROR -> Figures.error(figure);
            case COUNT -> Long.toString(figure.longValue());
        };
        return switch (quantity) {
            case NUMBER, SECONDS, SHARE -> row.marked(text);
            case RATIO -> (run.isExtrapolated(row, figure) ? "~" : "") + text;
            case SPREAD, ERROR, COUNT -> text;
        };
    }
}
