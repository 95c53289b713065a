package gradus.cli.bench;

import gradus.cli.ep.EpInputs;
import gradus.cli.options.GpuLimits;
import gradus.core.Settings;
import gradus.core.Variants;
import gradus.core.ep.Ep;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpVariant;
import gradus.harness.bench.Point;
import gradus.harness.ep.bench.EpInput;
import gradus.harness.ep.bench.EpWorkload;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "ep", description = "Time dispatch and combine beside a plain copy, each variant in a JVM of its own.")
final class BenchEpCommand extends WorkloadBench {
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

    @Override
    Settings settings() {
        return features.applyTo(inputs.settings());
    }

    @Override
    List<Point> points() {
        multiprocessors.forEach(settings()::withMultiprocessors);
        EpOptions options = inputs.options(seed);
        List<EpVariant> variants = Variants.select(Ep.variants(), names);
        List<EpInput> batches = tokens.isEmpty()
                ? List.of(EpInput.of(inputs.source(null, seed), options))
                : tokens.stream()
                        .map(count -> EpInput.of(inputs.source(count, seed), options))
                        .toList();
        batches.forEach(batch -> batch.requireRoomForOne(variants, settings()));
        return Point.grid(variants, batches, threads).stream()
                .flatMap(point -> EpWorkload.sweep(point, multiprocessors))
                .toList();
    }
}
