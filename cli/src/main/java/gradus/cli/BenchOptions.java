package gradus.cli;

import gradus.cli.terminal.ShellCommand;
import gradus.cli.terminal.Terminal;
import gradus.core.BadInputException;
import gradus.core.Settings;
import gradus.harness.bench.Budget;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The options of {@code bench} that do not depend on the workload. */
final class BenchOptions {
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

    @Spec(Spec.Target.MIXEE)
    @SuppressWarnings("NullAway.Init") // picocli sets it.
    CommandSpec command;

    Budget budget() {
        return new Budget(budgetSeconds);
    }

    /** First refuses what would otherwise fail after minutes of work. */
    BenchRun start(Terminal terminal) {
        if (forks < 1) {
            throw new BadInputException("--forks must be at least 1, not " + forks + ".");
        }
        threads.forEach(Settings.defaults()::withThreads);
        return new BenchRun(
                ShellCommand.of(command.commandLine().getParseResult().originalArgs()), seed, out, terminal);
    }
}
