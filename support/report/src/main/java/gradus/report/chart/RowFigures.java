package gradus.report.chart;

import gradus.harness.results.Estimate;
import gradus.harness.results.Result;
import gradus.report.data.Run;
import gradus.report.text.Figures;
import gradus.report.text.Table;
import java.util.function.DoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * Adds the figures of one timed result to a table's last row. Each has a heading for the page, with its unit, and a
 * brief one for the terminal. It is left out where that heading is empty. On the page it is spelt so that a spreadsheet
 * takes it for a number.
 */
public record RowFigures(Table.Builder table, Run run, Result row, boolean onPage) {

    /** A median with its interval: both ends on the page, and half its width in the terminal. */
    public void time(String name, String brief, Estimate time) {
        String prefix = name.equals("median") ? "" : name + " ";
        seconds(name + " (ms)", brief, time.median());
        seconds(prefix + "low (ms)", "", time.low());
        seconds(prefix + "high (ms)", "", time.high());
        text("", brief.isEmpty() ? "" : "+-", Figures.percent((time.high() - time.low()) / 2 / time.median()));
    }

    public void seconds(String heading, String brief, @Nullable Double seconds) {
        DoubleFunction<String> spelling = onPage ? Figures::milliseconds : Figures::seconds;
        figure(heading, brief, seconds, value -> row.marked(spelling.apply(value)));
    }

    public void number(String heading, String brief, @Nullable Double number) {
        figure(heading, brief, number, value -> row.marked(spelt(value)));
    }

    public void share(String heading, String brief, @Nullable Double share) {
        figure(heading, brief, share, value -> row.marked(onPage ? Figures.plain(value) : Figures.percent(value)));
    }

    /** It gets a ~ if either of its sides was extrapolated. */
    public void ratio(String heading, String brief, @Nullable Double ratio) {
        figure(heading, brief, ratio, value -> (run.isExtrapolated(row, value) ? "~" : "") + spelt(value));
    }

    public void text(String heading, String brief, String text) {
        if (!(onPage ? heading : brief).isEmpty()) {
            table.cell(onPage ? heading : brief, text);
        }
    }

    private void figure(String heading, String brief, @Nullable Double value, DoubleFunction<String> spelling) {
        text(heading, brief, value != null ? spelling.apply(value) : onPage ? "" : "-");
    }

    private String spelt(double value) {
        return onPage ? Figures.plain(value) : Figures.number(value);
    }
}
