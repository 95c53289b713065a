package gradus.cli.bench;

import gradus.core.Variants;
import gradus.harness.bench.Point;
import gradus.harness.bench.Workload;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

/** Has a subcommand for each workload. A workload with no command of its own gets one that takes plain sizes. */
@Command(
        name = "bench",
        description = "Verify and time variants, beside a yardstick.",
        synopsisSubcommandLabel = "WORKLOAD",
        commandListHeading = "Workloads:%n",
        subcommands = {BenchMatmulCommand.class, BenchEpCommand.class},
        modelTransformer = BenchCommand.class)
public final class BenchCommand implements CommandLine.IModelTransformer {

    @Override
    public CommandSpec transform(CommandSpec bench) {
        Workload.ids().stream()
                .filter(id -> !bench.subcommands().containsKey(id))
                .forEach(id -> bench.addSubcommand(id, new CommandLine(new Plain())));
        return bench;
    }

    @Command(description = "Time this workload, each variant in a JVM of its own.")
    static final class Plain extends WorkloadBench {
        @Option(names = "--sizes", split = ",", paramLabel = "S", description = "The sizes to time (default: 1000).")
        List<String> sizes = List.of("1000");

        @Override
        List<Point> points() {
            Workload workload = Workload.named(spec.name());
            return Point.grid(
                    Variants.select(workload.variants(), names),
                    sizes.stream().map(workload::input).toList(),
                    threads);
        }
    }
}
