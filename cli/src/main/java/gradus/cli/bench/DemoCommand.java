package gradus.cli.bench;

import gradus.cli.ep.EpInputs;
import gradus.cli.survey.DoctorCommand;
import gradus.cli.terminal.Subcommand;
import gradus.core.Ints;
import gradus.core.Settings;
import gradus.core.ep.Ep;
import gradus.core.ep.EpOptions;
import gradus.core.ep.inputs.BatchSource;
import gradus.core.ep.inputs.Router;
import gradus.core.ep.inputs.SeededBatch;
import gradus.core.matmul.Matmul;
import gradus.core.matmul.Shape;
import gradus.harness.bench.Bench;
import gradus.harness.bench.Budget;
import gradus.harness.bench.Point;
import gradus.harness.ep.bench.EpInput;
import gradus.harness.matmul.bench.SeededProduct;
import gradus.harness.results.Result;
import gradus.harness.results.Status;
import gradus.platform.TemporarySpace;
import gradus.report.ResultFiles;
import gradus.report.text.Figures;
import gradus.report.text.Footnotes;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "demo", description = "Climb both ladders on this machine, in about half a minute, and write a report.")
public final class DemoCommand extends Subcommand {
    /** Not a power of two, at which the triple loop's cache conflicts would inflate every speedup. */
    private static final Shape SHAPE = Shape.square(1000);

    private static final Budget BUDGET = new Budget(1.75);
    private static final int MOST_RANKS = 8;
    private static final int TOKENS_IN_ALL = 1024;

    /** Long rows, so that the time goes to moving them and not to bookkeeping that is still being compiled. */
    private static final int HIDDEN = 7168;

    private static final String FOLDER = "gradus-demo";
    private static final long SEED = 1;

    @Option(
            names = "--out",
            paramLabel = "DIR",
            description =
                    "Where the report goes (default: " + FOLDER + ", or a temporary folder if this one is read-only).")
    @Nullable
    Path out;

    @Option(names = "--pause", description = "On a terminal, wait for Enter after each rung.")
    boolean pause;

    @Override
    protected int run() {
        Settings settings = Settings.defaults();
        boolean gpu = Matmul.variant("cuda").obstacle(settings).isEmpty();
        int ranks = Math.min(EpInputs.defaultRanks(), MOST_RANKS);
        BatchSource batch =
                new SeededBatch(ranks, Ints.roundUp(64, ranks), TOKENS_IN_ALL / ranks, HIDDEN, 8, Router.UNIFORM, SEED);
        List<Point> matmul = Point.grid(
                DemoRungs.of(Matmul.variants(), gpu), List.of(new SeededProduct(SHAPE)), List.of(settings.threads()));
        List<Point> ep = Point.grid(
                DemoRungs.of(Ep.variants(), gpu), List.of(EpInput.of(batch, EpOptions.defaults())), List.of(ranks));

        Bench bench = new Bench(settings, SEED, BUDGET);
        try (BenchRun run = new BenchRun("gradus demo", SEED, ep, ResultFiles.in(folder()), false, terminal)) {
            terminal.labelled("On", 3, Figures.machine(DoctorCommand.machine()));
            terminal.line("Each rung is verified, then timed. A figure with ~ is extrapolated.");
            climb(matmul, bench, run);
            climb(ep, bench, run);
            Footnotes notes = Footnotes.caveats(bench.results());
            bench.results()
                    .forEach(result -> notes.add(
                            result.variant(),
                            result.ok() && result.onGpu() ? "timed on data that is already on the GPU." : null));
            terminal.print(notes.add("Each rung is timed so briefly that the compiler may still be at work."));
            terminal.pauseIf(pause);
            new DemoScreen(bench.results(), terminal).print();
            return run.finish(bench, List.of());
        }
    }

    private Path folder() {
        if (out != null) {
            return out;
        }
        return Files.isWritable(Path.of("."))
                ? Path.of(FOLDER)
                : TemporarySpace.FOLDER.resolve(FOLDER + "-" + UUID.randomUUID());
    }

    /** Prints each rung with its idea as soon as it has been measured. */
    private void climb(List<Point> ladder, Bench bench, BenchRun run) {
        terminal.heading(ladder.getFirst().workload().facts().title() + ", "
                + ladder.getFirst().input().problem().sizes());
        for (Point point : ladder) {
            bench.run(List.of(point), 1, false, terminal, () -> run.keep(bench));
            Result result = bench.result(point);
            if (result.status() != Status.SKIPPED) {
                DemoScreen.printStep(result, terminal);
                terminal.pauseIf(pause);
            }
        }
    }
}
