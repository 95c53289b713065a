package gradus.cli.ep;

import gradus.cli.terminal.Terminal;
import gradus.cli.terminal.Terminal.Style;
import java.util.Collections;
import java.util.List;
import java.util.Locale;

/** Counts by expert or by rank, drawn within the terminal's width however many there are. */
record LoadChart(List<Long> counts, int margin) {
    private static final int MOST_BARS = 8;
    private static final int BAR_WIDTH = 48;
    private static final int COLUMNS = 64;
    private static final int HEIGHT = 4;

    /** A cell that is empty, a third full, and so on. */
    private static final String FILLS = " .:#";

    void print(Terminal terminal) {
        double most = Math.max(1, Collections.max(counts));
        if (counts.size() <= MOST_BARS) {
            printBars(most, terminal);
        } else {
            printColumns(most, terminal);
        }
    }

    private void printBars(double most, Terminal terminal) {
        for (int i = 0; i < counts.size(); i++) {
            String bar = terminal.bar((int) Math.ceil(BAR_WIDTH * counts.get(i) / most));
            terminal.line(String.format(Locale.ROOT, "%" + (margin - 1) + "d %s %,d", i, bar, counts.get(i)));
        }
    }

    /** A column shows the busiest of those that it stands for, since that is the one for which the rest wait. */
    private void printColumns(double most, Terminal terminal) {
        int each = Math.ceilDiv(counts.size(), COLUMNS), width = Math.max(1, COLUMNS / counts.size());
        int steps = FILLS.length() - 1;
        for (int level = HEIGHT - 1; level >= 0; level--) {
            StringBuilder line = new StringBuilder();
            for (int first = 0; first < counts.size(); first += each) {
                long count = Collections.max(counts.subList(first, Math.min(first + each, counts.size())));
                long filled = (long) Math.ceil(count / most * HEIGHT * steps) - (long) level * steps;
                line.repeat(FILLS.charAt(Math.clamp(filled, 0, steps)), width);
            }
            terminal.line(" ".repeat(margin) + terminal.styled(Style.BAR, line.toString()));
        }
        String last = Integer.toString(counts.size() - 1);
        String axis = "0" + (each > 1 ? "  (a column is the most of " + each + ")" : "");
        int gap = Math.ceilDiv(counts.size(), each) * width - axis.length() - last.length();
        terminal.line(" ".repeat(margin) + terminal.styled(Style.FAINT, axis + " ".repeat(Math.max(1, gap)) + last));
    }
}
