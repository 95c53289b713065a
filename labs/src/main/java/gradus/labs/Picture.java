package gradus.labs;

import gradus.harness.results.Estimate;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Something to show, as data. The command line draws it.
 *
 * @param note a line under it, or empty
 */
public record Picture(String title, Origin origin, Drawing drawing, String note) {

    /** Where its figures come from. */
    public enum Origin {
        MEASURED,
        /** By real threads, whose steps the lab put in a chosen order. */
        FORCED,
        SIMULATED,
        /** By others, who are named in the note. */
        PUBLISHED,
        SKIPPED
    }

    /** The kinds of picture. */
    public sealed interface Drawing {}

    /** Values from zero, on one linear scale. */
    public record Bars(List<Bar> bars) implements Drawing {}

    public record Bar(String label, double value, String remark) {}

    /**
     * What each thread did when.
     *
     * @param seconds the width of the picture
     * @param activities the one or two names that the spans have
     */
    public record Timeline(double seconds, List<String> activities, List<Lane> lanes) implements Drawing {}

    public record Lane(String label, List<Span> spans) {}

    /** In seconds from the start. */
    public record Span(String activity, double from, double to) {}

    /** Text in columns. */
    public record Grid(List<String> headings, List<Row> rows) implements Drawing {}

    /** A marked row is one where something has gone wrong. */
    public record Row(List<String> cells, boolean marked) {}

    /** Four things in a ring. The arrows from the first and third have one label, and the others another. */
    public record Cycle(List<String> corners, String across, String upAndDown) implements Drawing {}

    /** Nothing: the note says why. */
    public record Blank() implements Drawing {}

    static Picture measured(String title, Drawing drawing) {
        return new Picture(title, Origin.MEASURED, drawing, "");
    }

    static <T> Picture bars(String title, Collection<T> items, Function<T, Bar> bar) {
        return measured(title, new Bars(items.stream().map(bar).toList()));
    }

    /** A bar for each case's median. */
    static <C> Picture medians(String title, Map<C, Estimate> estimates, Function<C, String> label) {
        Function<C, Bar> bar =
                one -> new Bar(label.apply(one), Rounds.of(estimates, one).median(), "");
        return bars(title, estimates.keySet(), bar);
    }

    Picture noting(String text) {
        return new Picture(title, origin, drawing, text);
    }
}
