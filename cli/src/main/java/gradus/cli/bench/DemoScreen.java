package gradus.cli.bench;

import gradus.cli.terminal.Terminal;
import gradus.cli.terminal.Terminal.Style;
import gradus.harness.bench.Workload;
import gradus.harness.results.Result;
import gradus.harness.results.Status;
import gradus.report.data.Run;
import gradus.report.text.Figures;
import gradus.report.text.Footnotes;
import java.util.List;

/** The demo's last screen: both ladders, and what a viewer must know of them, within 80 columns and 24 lines. */
record DemoScreen(List<Result> results, Terminal terminal) {
    private static final int BAR_CELLS_PER_DOUBLING = 2;
    private static final int LONGEST_BAR = 42;
    private static final int IDEA_COLUMN = 29;

    /** Leaves room for the report's path and the prompt. */
    void print() {
        List<Result> shown = results.stream()
                .filter(result -> result.status() != Status.SKIPPED)
                .toList();
        Run.groups(shown, Result::workload).forEach(ladder -> {
            Result first = ladder.getFirst();
            terminal.heading(Workload.named(first.workload()).facts().title() + ", "
                    + first.problem().sizes());
            ladder.forEach(result -> terminal.line(
                    result.ok()
                            ? rung(result, first)
                            : row(result.variant(), "", "", terminal.styled(Style.BAD, "FAILED"))));
        });
        terminal.line("Speedups are over the first rung; the bars are on a log scale."
                + (shown.stream().anyMatch(Result::isExtrapolated) ? " ~ extrapolated." : ""));
        terminal.line("Some rungs are left out. For all: gradus bench matmul, and gradus bench ep");
        Footnotes.busy(results).ifPresent(terminal::busy);
    }

    /** One rung with its idea, during the climb. A class that looks at it must know at once if the figure is too low. */
    static void printStep(Result result, Terminal terminal) {
        String speed = result.ok() ? speed(result) : "FAILED";
        terminal.labelled(String.format("%-12s%15s", result.variant(), speed), IDEA_COLUMN, result.idea());
        if (result.wasDisturbed()) {
            terminal.line(
                    " ".repeat(IDEA_COLUMN) + terminal.styled(Style.WARNING, "(other programs kept the machine busy)"));
        }
    }

    private String rung(Result result, Result first) {
        Double speedup = result.ratios().speedupOverNaive();
        double doublings = speedup == null ? 0 : Math.log(speedup) / Math.log(2);
        String bar = terminal.bar(Math.clamp(1 + Math.round(BAR_CELLS_PER_DOUBLING * doublings), 1, LONGEST_BAR));
        String mark = result.isExtrapolated() || first.isExtrapolated() ? "~" : "";
        String factor = result.equals(first) ? "1x" : speedup == null ? "" : mark + Figures.speed(speedup) + "x";
        return row(result.variant(), speed(result), factor, bar);
    }

    private static String speed(Result result) {
        return result.marked(Figures.speed(result.speed().median())) + " "
                + result.problem().unit();
    }

    private static String row(String name, String speed, String speedup, String bar) {
        return String.format("%-12s%15s %8s  %s", name, speed, speedup, bar);
    }
}
