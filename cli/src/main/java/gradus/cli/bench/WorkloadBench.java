package gradus.cli.bench;

import gradus.cli.terminal.ShellCommand;
import gradus.cli.terminal.Subcommand;
import gradus.core.BadInputException;
import gradus.core.Settings;
import gradus.harness.bench.Bench;
import gradus.harness.bench.Budget;
import gradus.harness.bench.Point;
import gradus.harness.matmul.bench.ScalingModel;
import gradus.report.ResultFiles;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** What {@code bench} does for every workload. A subclass adds the options that say which points to measure. */
abstract class WorkloadBench extends Subcommand {
    @Option(names = "--variants", split = ",", paramLabel = "V", description = "Only these variants.")
    List<String> names = List.of();

    @Option(names = "--threads", split = ",", paramLabel = "T", description = "Thread counts (default: every core).")
    List<Integer> threads = List.of(Settings.defaults().threads());

    @Option(names = "--seed", paramLabel = "N", description = "The seed of the timed inputs (default: 1).")
    long seed = 1;

    @Option(
            names = "--budget",
            paramLabel = "SECONDS",
            description = "The most time for one measurement. A variant too slow for it is timed on part of the"
                    + " problem and labelled as extrapolated (default: 20).")
    double budgetSeconds = 20;

    @Option(
            names = "--forks",
            paramLabel = "N",
            description = "Go through all measurements N times, each in a new JVM, and pool the samples (default: 1).")
    int forks = 1;

    @Option(names = "--no-baselines", description = "Measure only what was asked for: no extra peers, and no peak.")
    boolean noBaselines;

    @Option(names = "--out", paramLabel = "DIR", description = "Write results.json, results.csv and report.html there.")
    @Nullable
    Path out;

    /** Refuses now what would otherwise fail after minutes of work. */
    abstract List<Point> points();

    Settings settings() {
        return Settings.defaults();
    }

    /** What is worked out once all points have been measured. */
    List<ScalingModel> models(Bench bench) {
        return List.of();
    }

    @Override
    public final int run() {
        if (forks < 1) {
            throw new BadInputException("--forks must be at least 1, not " + forks + ".");
        }
        threads.forEach(Settings.defaults()::withThreads);
        Bench bench = new Bench(settings(), seed, new Budget(budgetSeconds));
        List<Point> points = points();
        String command = ShellCommand.of(spec.commandLine().getParseResult().originalArgs());

        ResultFiles files = out == null ? null : ResultFiles.in(out);
        try (BenchRun run = new BenchRun(command, seed, points, files, true, terminal)) {
            bench.run(points, forks, !noBaselines, terminal, () -> run.keep(bench));
            return run.finish(bench, models(bench));
        }
    }
}
