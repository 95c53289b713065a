package gradus.cli;

import gradus.cli.terminal.Table;
import gradus.cli.terminal.Terminal;
import gradus.core.Variants;
import gradus.core.ep.Ep;
import gradus.core.ep.EpOptions;
import gradus.core.ep.inputs.BatchSource;
import gradus.harness.ep.bench.EpBench;
import gradus.harness.ep.bench.EpBench.Point;
import gradus.harness.ep.bench.EpLoad;
import gradus.harness.ep.bench.EpResult;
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
    protected int run(Terminal terminal) {
        EpOptions layer = inputs.options(options.seed);
        EpBench bench = new EpBench(layer, features.applyTo(inputs.settings()), options.budget());
        List<BatchSource> sources = tokens.isEmpty()
                ? List.of(inputs.source(null, options.seed))
                : tokens.stream()
                        .map(count -> inputs.source(count, options.seed))
                        .toList();
        List<Point> points = bench.sweep(
                bench.points(Variants.select(Ep.variants(), options.names), sources, options.threads), multiprocessors);
        List<Point> baselines = options.noBaselines ? List.of() : bench.baselines(points);
        List<EpLoad> loads = sources.stream()
                .distinct()
                .map(source -> EpLoad.of(source, layer))
                .toList();

        try (BenchRun run = options.start(terminal)) {
            terminal.expect(options.forks * (points.size() + baselines.size()));
            for (int fork = 0; fork < options.forks; fork++) {
                for (Point point :
                        Stream.concat(points.stream(), baselines.stream()).toList()) {
                    terminal.begin(point.toString());
                    bench.measure(point);
                    run.keep(findings(bench.results(points), bench.results(baselines), loads, layer));
                }
            }
            return run.finish(findings(bench.results(points), bench.results(baselines), loads, layer));
        }
    }

    private static Findings findings(
            List<EpResult> results, List<EpResult> copies, List<EpLoad> loads, EpOptions layer) {
        List<Table> tables =
                EpTables.of(Stream.concat(results.stream(), copies.stream()).toList(), layer);
        return new Findings(List.of(), null, List.copyOf(results), List.copyOf(copies), List.of(), loads, tables);
    }
}
