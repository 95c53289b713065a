package gradus.cli;

import gradus.cli.terminal.Terminal;
import gradus.cli.terminal.Terminal.Style;
import gradus.core.Settings;
import gradus.core.ep.Ep;
import gradus.core.matmul.Matmul;
import gradus.core.matmul.MatmulVariant;
import gradus.core.matmul.Shape;
import gradus.harness.bench.Budget;
import gradus.harness.bench.Result;
import gradus.harness.bench.Status;
import gradus.harness.ep.bench.EpLoad;
import gradus.harness.ep.bench.EpResult;
import gradus.harness.matmul.bench.MatmulBench;
import gradus.harness.matmul.bench.MatmulResult;
import gradus.harness.matmul.bench.MatmulResult.Ratios;
import gradus.harness.matmul.bench.MatmulResult.Timing;
import gradus.harness.matmul.bench.Point;
import gradus.platform.Scratch;
import gradus.report.text.Figures;
import gradus.report.text.Footnotes;
import gradus.report.text.Machines;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "demo", description = "Climb both ladders on this machine, in about half a minute, and write a report.")
final class DemoCommand extends Subcommand {
    /** Not a power of two, at which the triple loop's cache conflicts would inflate every speedup. */
    private static final Shape SHAPE = Shape.square(1000);

    private static final Budget MATMUL_BUDGET = new Budget(2);
    private static final Budget EP_BUDGET = new Budget(1.5);
    private static final String FOLDER = "gradus-demo";
    private static final long SEED = 1;
    private static final int BAR_CELLS_PER_DOUBLING = 2;

    @Option(
            names = "--out",
            paramLabel = "DIR",
            description =
                    "Where the report goes (default: " + FOLDER + ", or a temporary folder if this one is read-only).")
    @Nullable
    Path out;

    @Override
    protected int run(Terminal terminal) {
        Settings settings = Settings.defaults();
        boolean gpu = Matmul.variant("cuda").obstacle(settings).isEmpty();
        try (BenchRun run = new BenchRun("gradus demo", SEED, folder(), terminal)) {
            List<MatmulResult> matmul = climbMatmul(
                    DemoRungs.of(Matmul.variants(), gpu), terminal, so -> run.keep(findings(so, List.of(), List.of())));
            EpDemo ep = new EpDemo(SEED, EP_BUDGET);
            List<EpLoad> loads = List.of(ep.load());
            List<EpResult> layers =
                    ep.climb(DemoRungs.of(Ep.variants(), gpu), terminal, so -> run.keep(findings(matmul, so, loads)));
            terminal.line("\nThe whole ladders: gradus bench matmul, and gradus bench ep");
            return run.finish(findings(matmul, layers, loads));
        }
    }

    private Path folder() {
        if (out != null) {
            return out;
        }
        return Files.isWritable(Path.of("."))
                ? Path.of(FOLDER)
                : Scratch.TEMPORARY.resolve(FOLDER + "-" + UUID.randomUUID());
    }

    /** The ladders were printed as they grew, so there are no tables. */
    private static Findings findings(List<MatmulResult> matmul, List<EpResult> ep, List<EpLoad> loads) {
        List<Result> results =
                Stream.<Result>concat(matmul.stream(), ep.stream()).toList();
        return new Findings(List.of(), null, results, List.of(), List.of(), loads, List.of());
    }

    private static List<MatmulResult> climbMatmul(
            List<MatmulVariant> ladder, Terminal terminal, Consumer<List<MatmulResult>> keep) {
        Settings settings = Settings.defaults();
        List<Point> points = MatmulBench.points(ladder, List.of(SHAPE), List.of(settings.threads()));
        MatmulBench bench = new MatmulBench(settings, SEED, MATMUL_BUDGET);

        terminal.line(terminal.styled(Style.BOLD, "C = A * B at " + SHAPE + ", and the two smallest cells of C"));
        terminal.labelled("on", 3, Machines.summary(Hardware.machine()) + ". Each rung is verified, then timed.");
        terminal.line("\n" + terminal.styled(Style.FAINT, row("rung", "GFLOP/s", "speedup", "(log scale)")));
        terminal.expect(points.size());
        Footnotes notes = new Footnotes();
        for (Point point : points) {
            terminal.begin(point.name());
            bench.measure(point);
            keep.accept(bench.results(points));
            print(bench.result(point), terminal);
            MatmulTables.addCaveats(bench.result(point), notes);
            Timing timing = bench.result(point).timing();
            if (timing != null && timing.endToEndSeconds() != null) {
                notes.add(point.name(), "timed on data that is already on the GPU.");
            }
        }
        terminal.print(notes);
        return bench.results(points);
    }

    private static void print(MatmulResult result, Terminal terminal) {
        Timing timing = result.timing();
        Ratios ratios = result.ratios();
        if (timing != null && ratios != null) {
            String rate = (timing.extrapolated() ? "~" : "") + Figures.number(timing.gflops());
            printRung(result.variant(), rate, ratios.speedupOverNaive(), result.idea(), terminal);
        } else {
            printIfFailed(result, terminal);
        }
    }

    static void printRung(String name, String rate, @Nullable Double speedup, String idea, Terminal terminal) {
        double doublings = speedup == null ? 0 : Math.max(0, Math.log(speedup) / Math.log(2));
        String bar = terminal.bar(1 + (int) Math.round(BAR_CELLS_PER_DOUBLING * doublings));
        terminal.line(row(name, rate, Figures.number(speedup) + "x", bar));
        terminal.line("  " + terminal.styled(Style.FAINT, idea));
    }

    static void printIfFailed(Result result, Terminal terminal) {
        if (result.status() == Status.FAILED) {
            terminal.line(row(result.variant(), "", "", terminal.styled(Style.BAD, "FAILED")));
        }
    }

    static String row(String name, String rate, String speedup, String bar) {
        return String.format("%-16s %9s %10s  %s", name, rate, speedup, bar);
    }
}
