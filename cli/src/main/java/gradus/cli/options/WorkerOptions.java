package gradus.cli.options;

import gradus.core.Settings;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say how many threads and ranks share one product. */
public final class WorkerOptions {
    @Option(
            names = "--threads",
            paramLabel = "T",
            description = "Threads, on each rank if there are ranks (default: every core, shared among the ranks).")
    @Nullable
    Integer threads;

    @Option(
            names = "--ranks",
            paramLabel = "R",
            description = "Ranks of an MPI matmul (default: 2 to 4, one a GPU, or as many as your mpirun started).")
    @Nullable
    Integer ranks;

    public Settings applyTo(Settings settings) {
        Settings threaded = threads == null ? settings : settings.withThreads(threads);
        return ranks == null ? threaded : threaded.withRanks(ranks);
    }
}
