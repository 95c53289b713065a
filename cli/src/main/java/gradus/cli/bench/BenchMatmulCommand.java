package gradus.cli.bench;

import gradus.cli.options.RankOptions;
import gradus.core.Settings;
import gradus.core.Variants;
import gradus.core.matmul.Matmul;
import gradus.harness.bench.Bench;
import gradus.harness.bench.Point;
import gradus.harness.matmul.bench.InputKind;
import gradus.harness.matmul.bench.NamedSizes;
import gradus.harness.matmul.bench.RankSweep;
import gradus.harness.matmul.bench.ScalingModel;
import gradus.harness.matmul.bench.SeededProduct;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "matmul", description = "Time the matrix product with its search, each variant in a JVM of its own.")
final class BenchMatmulCommand extends WorkloadBench {
    @Option(
            names = "--sizes",
            split = ",",
            paramLabel = "S",
            description =
                    "Each N, MxNxK, or " + NamedSizes.DEEPBENCH + " for 17 shapes of real models (default: 1000).")
    List<String> sizes = List.of("1000");

    @Option(
            names = "--inputs",
            split = ",",
            paramLabel = "KIND",
            description = "What the matrices hold: ${COMPLETION-CANDIDATES} (default: uniform).")
    List<InputKind> inputs = List.of(InputKind.UNIFORM);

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
    RankOptions placement = new RankOptions();

    @Override
    Settings settings() {
        return placement.settings();
    }

    @Override
    List<Point> points() {
        return series().stream().flatMap(List::stream).distinct().toList();
    }

    @Override
    List<ScalingModel> models(Bench bench) {
        return sweep().models(bench, series());
    }

    private List<List<Point>> series() {
        RankSweep sweep = sweep();
        List<SeededProduct> problems = inputs.stream()
                .flatMap(kind -> sizes.stream().flatMap(NamedSizes::parse).map(shape -> new SeededProduct(shape, kind)))
                .toList();
        return Point.grid(Variants.select(Matmul.variants(), names), problems, threads).stream()
                .flatMap(point -> sweep.series(point).stream())
                .toList();
    }

    private RankSweep sweep() {
        boolean threadsGiven = spec.commandLine().getParseResult().hasMatchedOption("--threads");
        return new RankSweep(ranks, threadsGiven ? threads : List.of(), weak);
    }
}
