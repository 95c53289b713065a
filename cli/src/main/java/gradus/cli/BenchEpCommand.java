package gradus.cli;

import gradus.core.Variants;
import gradus.core.ep.Ep;
import gradus.core.ep.EpOptions;
import gradus.core.internal.ep.BatchSource;
import gradus.harness.internal.ep.EpBench;
import gradus.harness.internal.ep.EpBench.Point;
import gradus.harness.internal.ep.EpResult;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "ep", description = "Time dispatch and combine beside a plain copy, each variant in a JVM of its own.")
final class BenchEpCommand extends Subcommand {
    @Mixin
    EpInputs inputs = new EpInputs();

    @Option(
            names = {"--tokens", "--sizes"},
            split = ",",
            paramLabel = "T",
            description = "Token counts for each rank (default: as for 'gradus ep').")
    List<Integer> tokens = List.of();

    @Option(
            names = "--sms",
            split = ",",
            paramLabel = "N",
            description = "Counts of each GPU's multiprocessors that dispatch and combine may use (default: all).")
    List<Integer> multiprocessors = List.of();

    @Mixin
    GpuLimits.Features features = new GpuLimits.Features();

    @Mixin
    BenchOptions options = new BenchOptions();

    @Override
    int run(Terminal terminal) {
        EpOptions layer = inputs.options(options.seed);
        EpBench bench = new EpBench(layer, features.applyTo(inputs.settings()), options.budget());
        List<BatchSource> sources = tokens.isEmpty()
                ? List.of(inputs.source(null, options.seed))
                : tokens.stream()
                        .map(count -> inputs.source(count, options.seed))
                        .toList();
        List<Point> points = bench.sweep(
                bench.points(Variants.select(Ep.variants(), options.names), sources, options.threads), multiprocessors);
        options.validate();
        List<Point> baselines = options.noBaselines ? List.of() : bench.baselines(points);

        terminal.expect(options.forks * (points.size() + baselines.size()));
        for (int fork = 0; fork < options.forks; fork++) {
            for (Point point :
                    Stream.concat(points.stream(), baselines.stream()).toList()) {
                terminal.begin(point.toString());
                bench.measure(point);
            }
        }

        List<EpResult> results = points.stream().map(bench::result).toList();
        List<EpResult> copies = baselines.stream().map(bench::result).toList();
        List<Table> tables =
                EpTables.of(Stream.concat(results.stream(), copies.stream()).toList(), layer);
        return BenchReport.of(options.seed, List.of(), results, copies).deliver(tables, options.out, terminal);
    }
}
