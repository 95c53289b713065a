package gradus.cli.matmul;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import gradus.cli.options.RankOptions;
import gradus.cli.options.WorkerOptions;
import gradus.cli.simulate.SimulateOption;
import gradus.cli.simulate.SimulatedRun;
import gradus.cli.terminal.ExitStatus;
import gradus.cli.terminal.Subcommand;
import gradus.core.Settings;
import gradus.core.files.MatrixFiles;
import gradus.core.matmul.Cell;
import gradus.core.matmul.Matmul;
import gradus.core.matmul.MatmulVariant;
import gradus.core.matmul.Shape;
import gradus.core.matmul.SimulatedProduct;
import gradus.harness.Doubt;
import gradus.harness.WrongResultException;
import gradus.harness.matmul.bench.CheckedProduct;
import gradus.harness.matmul.bench.CheckedProduct.Operands;
import gradus.platform.AtomicFile;
import gradus.report.text.Figures;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "matmul", description = "Multiply two matrices, find the two smallest cells, and verify both.")
public final class MatmulCommand extends Subcommand {
    /** Smaller products are multiplied by cold code sooner than it can be compiled. */
    private static final double WARM_UP_FLOPS = 1e6;

    @Mixin
    MatmulInputs inputs = new MatmulInputs();

    @Option(
            names = "--variant",
            paramLabel = "V",
            description = "One from 'gradus list' (default: auto, or cuda with --simulate).")
    @Nullable
    String chosen;

    @Mixin
    WorkerOptions workers = new WorkerOptions();

    @Option(names = "--out", paramLabel = "FILE", description = "Write C to this .npy or .csv file.")
    @Nullable
    Path out;

    @Mixin
    RankOptions placement = new RankOptions();

    @Mixin
    SimulateOption simulate = new SimulateOption();

    /** A wrong result gets no time. */
    private record Wrong(
            String variant,
            @JsonUnwrapped Shape shape,
            List<Cell> minima,
            boolean verified,
            @Nullable Double seconds,
            String error) {}

    @Override
    protected int run() {
        Settings settings = simulate.applyTo(workers.applyTo(placement.settings()));
        MatmulVariant asked = Matmul.variant(name());
        if (simulate.isOn()) {
            SimulateOption.requireGpuRung(asked);
            inputs.defaultSize = SimulateOption.DEFAULT_SIZE;
        }
        if (out != null) {
            AtomicFile.requireNotAnInput(out, inputs.files);
            MatrixFiles.requireWritable(out);
        }
        asked.requireAvailable(settings);

        terminal.expect(CheckedProduct.STEPS + (out == null ? 1 : 2));
        terminal.begin("reading the inputs");
        List<String> notes = new ArrayList<>();
        Operands operands = inputs.read(notes::add);
        Shape shape = Shape.of(operands.a(), operands.b());
        if (simulate.isOn()) {
            SimulatedProduct.requireQuick(shape);
            var _ = SimulatedRun.take();
        }
        MatmulVariant variant = asked.resolveOnce(shape, settings);
        // Seeded inputs are generated while the kernel is compiled.
        CompletableFuture<Void> warmUp = shape.flops() < WARM_UP_FLOPS || simulate.isOn()
                ? CompletableFuture.completedFuture(null)
                : CompletableFuture.runAsync(() -> variant.warmUp(shape, settings), Thread.ofPlatform()::start);
        try {
            CheckedProduct product =
                    CheckedProduct.of(variant, operands, settings, out != null, warmUp::join, terminal::begin);
            if (out != null) {
                terminal.begin("writing " + out.getFileName());
                MatrixFiles.write(Objects.requireNonNull(product.c()), out);
            }
            product.notes().addAll(0, notes);
            print(product);
            return ExitStatus.DONE;
        } catch (WrongResultException e) {
            String problem = variant.name() + " gave a wrong result: " + e.getMessage() + ".";
            terminal.error(problem + (out == null ? "" : " Nothing was written."));
            terminal.result(simulate.labelled(new Wrong(variant.name(), shape, List.of(), false, null, problem)));
            return ExitStatus.FAILED;
        }
    }

    private String name() {
        return Objects.requireNonNullElse(chosen, simulate.isOn() ? SimulateOption.DEFAULT_VARIANT : Matmul.AUTO);
    }

    private void print(CheckedProduct result) {
        int m = result.shape().m(), n = result.shape().n(), k = result.shape().k();
        String chooser = result.variant().equals(name()) ? "" : ", chosen by " + name();
        String speed = Figures.seconds(result.seconds()) + ", " + Figures.number(result.gflops()) + " GFLOP/s";
        String phases = Figures.phases(result.phases());
        terminal.labelled("product", "C (%sx%s) = A (%sx%s) * B (%sx%s)".formatted(m, n, m, k, k, n));
        terminal.labelled("variant", result.variant() + chooser + parenthesised(Objects.toString(result.detail(), "")));
        terminal.labelled("fallback", Objects.toString(result.fallback(), ""));
        terminal.labelled("repaired", Figures.repaired(result.repairedCells()));
        terminal.labelled("minima", result.minima().stream().map(Cell::toString).collect(joining(" and ")));
        if (!simulate.isOn()) {
            terminal.labelled("time", speed + parenthesised(result.deployment() == null ? phases : "start-up aside"));
            terminal.labelled("phases", result.deployment() == null ? "" : phases + ", on the slowest rank");
        }
        String error = "relative error " + Figures.error(result.relativeError()) + " against float64";
        boolean unchecked = result.doubts().stream().anyMatch(doubt -> doubt.kind() == Doubt.Kind.UNCHECKED);
        terminal.verdict(unchecked ? "no cell could be checked" : error, result.doubts());
        if (out != null) {
            terminal.line("wrote     " + out);
        }
        terminal.notes(result.notes(), result.doubts());
        simulate.finish(result, terminal);
    }

    private static String parenthesised(String text) {
        return text.isEmpty() ? "" : " (" + text + ")";
    }
}
