package gradus.report.chart;

import static java.util.Comparator.comparingDouble;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import gradus.core.Variant.Role;
import gradus.harness.results.Estimate;
import gradus.harness.results.Result;
import gradus.report.data.Run;
import gradus.report.text.Figures;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the page's scripts can draw. Each kind has a script of its name. A tip is the lines of a tooltip. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "kind")
public sealed interface Plot {
    /** The lines of a result's tooltip. */
    static List<String> tip(Result row, String... more) {
        Stream<String> figures = row.ok()
                ? Stream.of(
                        row.marked(row.speed().describe(Figures::number)) + " "
                                + row.problem().unit(),
                        row.marked(row.seconds().describe(Figures::time)))
                : Stream.of(row.status() + ": " + row.reason());
        return Stream.of(Stream.of(row.label(), row.problem().sizes()), Stream.of(more), figures)
                .flatMap(lines -> lines)
                .toList();
    }

    enum Scale {
        LINEAR,
        LOG2,
        LOG10
    }

    enum Unit {
        NUMBER,
        PERCENT,
        SECONDS
    }

    /** With {@code names}, the values 0, 1, ... stand for them. */
    record Axis(String title, Scale scale, Unit unit, List<String> names) {
        public Axis(String title, Scale scale, Unit unit) {
            this(title, scale, unit, List.of());
        }

        public Axis(String title, Scale scale) {
            this(title, scale, Unit.NUMBER);
        }
    }

    /** A dashed line across the x axis. */
    record Rule(double at, String label) {}

    /**
     * Rows of a bar between columns of text.
     *
     * @param headings of the columns after the bars
     */
    record Bars(
            Axis axis,
            List<String> headings,
            List<Bar> bars,
            @Nullable Rule rule) implements Plot {}

    /**
     * One row.
     *
     * @param name empty if it continues the row above
     * @param group what its colour stands for; "yardstick" is grey
     * @param value null for a failure
     */
    record Bar(
            String name,
            String note,
            String group,
            @Nullable Estimate value,
            boolean extrapolated,
            List<String> cells,
            List<String> tip) {
        /** A result's speed, with one more figure beside it. */
        public static Bar speed(Result row, String name, String note, String group, String beside) {
            Estimate speed = row.ok() ? row.speed() : null;
            List<String> cells = speed == null ? List.of() : List.of(row.marked(Figures.speed(speed.median())), beside);
            return new Bar(name, note, group, speed, row.isExtrapolated(), cells, Plot.tip(row));
        }
    }

    record Lines(
            Axis x, Axis y, List<Series> series, @Nullable Rule rule) implements Plot {}

    enum LineStyle {
        MEASURED,
        UNJOINED,
        YARDSTICK,
        MODELLED,
        /** A limit or an ideal: a line with no markers. */
        GUIDE;

        public static LineStyle of(Result row) {
            return row.is(Role.YARDSTICK) ? YARDSTICK : MEASURED;
        }
    }

    /** Series of one {@code group} share a colour and a marker. */
    record Series(String group, String label, LineStyle style, List<Dot> dots) {
        /** A series for each label, with a dot for each of its rows. A yardstick keeps its own style in every chart. */
        public static List<Series> of(
                List<Result> rows, Function<Result, String> label, LineStyle style, Function<Result, Dot> dot) {
            List<Series> all = new ArrayList<>();
            for (List<Result> own : Run.groups(rows, label).toList()) {
                Result first = own.getFirst();
                LineStyle ownStyle = first.is(Role.YARDSTICK) ? LineStyle.YARDSTICK : style;
                Stream<Dot> dots = own.stream().map(dot).sorted(comparingDouble(Dot::x));
                all.add(new Series(first.variant(), label.apply(first), ownStyle, dots.toList()));
            }
            return all;
        }
    }

    record Dot(double x, Estimate y, boolean extrapolated, List<String> tip) {
        public static Dot speed(double x, Result row, String... more) {
            return new Dot(x, row.speed(), row.isExtrapolated(), Plot.tip(row, more));
        }

        public static Dot at(double x, double y, String... tip) {
            return new Dot(x, Estimate.exactly(y), false, List.of(tip));
        }
    }

    /** Rows that each divide a whole among the same parts. */
    record Stacks(List<String> parts, List<Stack> stacks) implements Plot {}

    record Stack(String name, String total, List<Double> shares, List<String> amounts) {}

    /** Rows sent, by source and destination. */
    record Heatmap(List<String> names, List<List<Long>> cells) implements Plot {}

    /** Tokens by expert, in bands of one rank's. */
    record Columns(List<String> names, List<Long> counts, int perBand, double mean) implements Plot {}
}
