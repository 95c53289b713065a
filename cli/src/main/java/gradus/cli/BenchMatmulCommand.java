package gradus.cli;

import gradus.cli.terminal.Table;
import gradus.cli.terminal.Terminal;
import gradus.core.Variants;
import gradus.core.matmul.Matmul;
import gradus.core.matmul.Shape;
import gradus.harness.matmul.bench.MatmulBench;
import gradus.harness.matmul.bench.MatmulResult;
import gradus.harness.matmul.bench.Point;
import gradus.harness.matmul.bench.RankSweep;
import gradus.harness.matmul.bench.Scaling;
import gradus.harness.matmul.bench.ScalingModel;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "matmul", description = "Time the matrix product with its search, each variant in a JVM of its own.")
final class BenchMatmulCommand extends Subcommand {
    @Option(names = "--sizes", split = ",", paramLabel = "S", description = "Each N or MxNxK (default: 1000).")
    List<Shape> sizes = List.of(Shape.square(1000));

    @Option(
            names = "--ranks",
            split = ",",
            paramLabel = "R",
            description =
                    "Rank counts for the MPI variants, whose --threads are each rank's. Several counts add a model of the scaling.")
    List<Integer> ranks = List.of();

    @Option(
            names = "--weak",
            description = "Weak scaling: a size is one thread's or rank's, and N of them get N times its rows.")
    boolean weak;

    @Mixin
    BenchOptions options = new BenchOptions();

    @Mixin
    RankOptions placement = new RankOptions();

    @Override
    protected int run(Terminal terminal) {
        MatmulBench bench = new MatmulBench(placement.settings(), options.seed, options.budget());
        boolean threadsGiven = options.command.commandLine().getParseResult().hasMatchedOption("--threads");
        RankSweep sweep = new RankSweep(ranks, threadsGiven ? options.threads : List.of(), weak);
        List<List<Point>> series =
                MatmulBench.points(Variants.select(Matmul.variants(), options.names), sizes, options.threads).stream()
                        .flatMap(point -> sweep.series(point).stream())
                        .toList();
        List<Point> points = series.stream().flatMap(List::stream).distinct().toList();
        MatmulBench.requireRoom(points);

        try (BenchRun run = options.start(terminal)) {
            terminal.expect(
                    options.forks * points.size() + baselines(bench, points).size() + 2);
            for (int fork = 0; fork < options.forks; fork++) {
                for (Point point : points) {
                    terminal.begin(point.toString());
                    bench.measure(point);
                    run.keep(findings(bench, points, List.of()));
                }
            }
            for (Point baseline : baselines(bench, points)) {
                terminal.begin(baseline.toString());
                bench.measureBaseline(baseline);
                run.keep(findings(bench, points, List.of()));
            }
            if (!options.noBaselines) {
                terminal.begin("the peak and the bandwidth");
                points.forEach(bench::measurePeak);
                run.keep(findings(bench, points, List.of()));
            }
            if (ranks.size() > 1) {
                terminal.begin("a ping-pong");
            }
            return run.finish(findings(bench, points, Scaling.models(bench, series, weak, placement.settings())));
        }
    }

    private Findings findings(MatmulBench bench, List<Point> points, List<ScalingModel> models) {
        List<MatmulResult> results = bench.results(points), baselines = bench.results(baselines(bench, points));
        List<Table> tables = new ArrayList<>(MatmulTables.of(results, baselines));
        models.stream().map(RankTables::model).forEach(tables::add);
        return new Findings(
                bench.peaks(),
                bench.gpuPeak(),
                List.copyOf(results),
                List.copyOf(baselines),
                models,
                List.of(),
                tables);
    }

    private List<Point> baselines(MatmulBench bench, List<Point> points) {
        return options.noBaselines ? List.of() : bench.baselines(points);
    }
}
