package gradus.cli.lab;

import static org.apache.commons.lang3.StringUtils.leftPad;
import static org.apache.commons.lang3.StringUtils.rightPad;

import gradus.cli.terminal.Terminal;
import gradus.cli.terminal.Terminal.Style;
import gradus.labs.Picture;
import gradus.labs.Picture.Bar;
import gradus.labs.Picture.Bars;
import gradus.labs.Picture.Blank;
import gradus.labs.Picture.Cycle;
import gradus.labs.Picture.Grid;
import gradus.labs.Picture.Lane;
import gradus.labs.Picture.Row;
import gradus.labs.Picture.Timeline;
import gradus.report.text.Figures;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Draws a lab's pictures for a projector: wide solid shapes, no faint text, and nothing told by colour alone. */
record LabPicture(Terminal terminal) {
    private static final String MARGIN = "  ";
    private static final int ROOM = Terminal.WIDTH - MARGIN.length() - 1;
    private static final int IDLE = -1;

    void print(Picture picture) {
        String origin = switch (picture.origin()) {
            case MEASURED -> "";
            case FORCED -> " (the lab forced this order)";
            case SIMULATED -> " (simulated)";
            case PUBLISHED -> " (not measured here)";
            case SKIPPED -> " (skipped)";
        };
        terminal.line("\n" + terminal.styled(Style.BOLD, picture.title()) + terminal.styled(Style.WARNING, origin));
        switch (picture.drawing()) {
            case Bars bars -> print(bars);
            case Timeline timeline -> print(timeline);
            case Grid grid -> print(grid);
            case Cycle cycle -> print(cycle);
            case Blank _ -> {}
        }
        terminal.labelled("", MARGIN.length(), picture.note());
    }

    private void print(Bars picture) {
        List<Bar> bars = picture.bars();
        int labels = widest(bars, Bar::label), remarks = widest(bars, Bar::remark);
        int values = widest(bars, bar -> Figures.number(bar.value()));
        int room = ROOM - labels - values - 3 - (remarks == 0 ? 0 : remarks + 2);
        double most = bars.stream().mapToDouble(Bar::value).max().orElseThrow();
        for (Bar bar : bars) {
            int length = (int) Math.round(room * bar.value() / most);
            terminal.line(MARGIN + rightPad(bar.label(), labels) + "  " + leftPad(Figures.number(bar.value()), values)
                    + " " + terminal.bar(length) + " ".repeat(room - length + 2) + leftPad(bar.remark(), remarks));
        }
    }

    private void print(Timeline timeline) {
        int labels = widest(timeline.lanes(), Lane::label), room = ROOM - labels - 1;
        for (Lane lane : timeline.lanes()) {
            String cells = IntStream.range(0, room)
                    .mapToObj(cell -> ink(activityAt(timeline, lane, (cell + 0.5) / room * timeline.seconds())))
                    .collect(Collectors.joining());
            terminal.line(MARGIN + rightPad(lane.label(), labels) + " " + cells);
        }
        terminal.line(MARGIN + " ".repeat(labels) + " 0" + leftPad(Figures.seconds(timeline.seconds()), room - 1));
        String legend = IntStream.range(0, timeline.activities().size())
                .mapToObj(
                        activity -> ink(activity) + " " + timeline.activities().get(activity) + "   ")
                .collect(Collectors.joining());
        terminal.line(MARGIN + " ".repeat(labels + 1) + legend + ink(IDLE) + " idle");
    }

    private static int activityAt(Timeline timeline, Lane lane, double second) {
        return lane.spans().stream()
                .filter(span -> span.from() <= second && second < span.to())
                .mapToInt(span -> timeline.activities().indexOf(span.activity()))
                .findFirst()
                .orElse(IDLE);
    }

    private String ink(int activity) {
        return switch (activity) {
            case IDLE -> ".";
            case 0 -> terminal.bar(1);
            default -> terminal.styled(Style.WARNING, terminal.glyph('▒', '+'));
        };
    }

    private void print(Cycle cycle) {
        List<String> corners = cycle.corners();
        int width = widest(corners, corner -> corner) + 2, gap = cycle.across().length() + 12;
        String dashes = "---- " + cycle.across() + " ----";
        BinaryOperator<String> sides = (west, east) -> MARGIN + rightPad(west, width + gap + 1) + east;
        terminal.line(MARGIN + rightPad(corners.get(0), width) + dashes + ">  " + corners.get(1));
        terminal.line(sides.apply("   ^", "  |"));
        terminal.line(sides.apply(cycle.upAndDown(), cycle.upAndDown()));
        terminal.line(sides.apply("   |", "  v"));
        terminal.line(MARGIN + rightPad(corners.get(3), width) + "<" + dashes + "  " + corners.get(2));
    }

    private void print(Grid grid) {
        terminal.line(MARGIN + aligned(grid, grid.headings()));
        for (Row row : grid.rows()) {
            String text = aligned(grid, row.cells());
            terminal.line(MARGIN + (row.marked() ? terminal.styled(Style.BAD, text + "  <== wrong") : text));
        }
    }

    /** A column of numbers is set to the right, and one of words to the left. */
    private static String aligned(Grid grid, List<String> cells) {
        return IntStream.range(0, cells.size())
                .mapToObj(column -> {
                    List<String> below = grid.rows().stream()
                            .map(row -> row.cells().get(column))
                            .toList();
                    int heading = grid.headings().get(column).length();
                    int width = Math.max(heading, widest(below, text -> text));
                    boolean numbers = below.stream().allMatch(text -> text.matches("[-\\d.,]+"));
                    return numbers ? leftPad(cells.get(column), width) : rightPad(cells.get(column), width);
                })
                .collect(Collectors.joining("   "));
    }

    private static <T> int widest(List<T> items, Function<T, String> text) {
        return items.stream().map(text).mapToInt(String::length).max().orElseThrow();
    }
}
