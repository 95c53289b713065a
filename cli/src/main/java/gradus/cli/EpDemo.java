package gradus.cli;

import gradus.cli.terminal.Terminal;
import gradus.cli.terminal.Terminal.Style;
import gradus.core.Ints;
import gradus.core.Settings;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpVariant;
import gradus.core.ep.inputs.BatchSource;
import gradus.core.ep.inputs.Router;
import gradus.core.ep.inputs.SeededBatch;
import gradus.harness.bench.Budget;
import gradus.harness.ep.bench.EpBench;
import gradus.harness.ep.bench.EpBench.Point;
import gradus.harness.ep.bench.EpLoad;
import gradus.harness.ep.bench.EpResult;
import gradus.harness.ep.bench.EpResult.Timing;
import gradus.report.text.Figures;
import gradus.report.text.Footnotes;
import java.util.List;
import java.util.function.Consumer;

/** The second half of {@code gradus demo}: the ladder of dispatch and combine. */
final class EpDemo {
    private static final EpOptions OPTIONS = EpOptions.defaults();
    private static final int MOST_RANKS = 8;
    private static final int TOKENS_IN_ALL = 1024;

    /** Long rows, so that the time goes to moving them and not to bookkeeping that is still being compiled. */
    private static final int HIDDEN = 7168;

    private static final int TOP_K = 8;

    private final int ranks = Math.min(EpInputs.defaultRanks(), MOST_RANKS);
    private final BatchSource source;
    private final EpBench bench;

    EpDemo(long seed, Budget budget) {
        source = new SeededBatch(
                ranks, Ints.roundUp(64, ranks), TOKENS_IN_ALL / ranks, HIDDEN, TOP_K, Router.UNIFORM, seed);
        bench = new EpBench(OPTIONS, Settings.defaults(), budget);
    }

    EpLoad load() {
        return EpLoad.of(source, OPTIONS);
    }

    /** Hands {@code keep} the results so far after each rung. */
    List<EpResult> climb(List<EpVariant> ladder, Terminal terminal, Consumer<List<EpResult>> keep) {
        List<Point> points = bench.points(ladder, List.of(source), List.of(ranks));

        String title = "Dispatch and combine: " + load().layer().sizes();
        terminal.line("\n" + terminal.styled(Style.BOLD, title));
        terminal.line("\n" + terminal.styled(Style.FAINT, DemoCommand.row("rung", "GB/s", "speedup", "(log scale)")));
        terminal.expect(points.size());
        Footnotes notes = new Footnotes();
        for (Point point : points) {
            terminal.begin(point.name());
            bench.measure(point);
            keep.accept(bench.results(points));
            EpResult result = bench.result(point);
            Timing timing = result.timing(),
                    first = bench.result(points.getFirst()).timing();
            if (timing != null) {
                double bytes = result.layer().dispatchBytes() + result.layer().combineBytes();
                String rate = (timing.extrapolated() ? "~" : "") + Figures.number(bytes / seconds(timing) / 1e9);
                Double speedup = first == null ? null : seconds(first) / seconds(timing);
                DemoCommand.printRung(result.variant(), rate, speedup, result.idea(), terminal);
            } else {
                DemoCommand.printIfFailed(result, terminal);
            }
            EpTables.addCaveats(result, notes);
        }
        notes.add("every rung", "timed so briefly that the compiler may still be at work. See gradus bench ep.");
        terminal.print(notes);
        return bench.results(points);
    }

    private static double seconds(Timing timing) {
        return timing.dispatchSeconds() + timing.combineSeconds();
    }
}
