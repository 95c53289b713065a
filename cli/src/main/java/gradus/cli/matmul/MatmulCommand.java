package gradus.cli.matmul;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import gradus.cli.matmul.MatmulInputs.Operands;
import gradus.cli.options.RankOptions;
import gradus.cli.options.WorkerOptions;
import gradus.cli.terminal.ExitStatus;
import gradus.cli.terminal.Subcommand;
import gradus.cli.terminal.Terminal;
import gradus.cli.terminal.Terminal.Style;
import gradus.core.Deployment;
import gradus.core.Settings;
import gradus.core.files.MatrixFiles;
import gradus.core.matmul.Accuracy;
import gradus.core.matmul.Cell;
import gradus.core.matmul.Matmul;
import gradus.core.matmul.MatmulVariant;
import gradus.core.matmul.Shape;
import gradus.harness.WrongResultException;
import gradus.harness.matmul.bench.CheckedProduct;
import gradus.report.text.Figures;
import gradus.report.text.Footnotes;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "matmul", description = "Multiply two matrices, find the two smallest cells, and verify both.")
public final class MatmulCommand extends Subcommand {
    /** Smaller inputs are multiplied by cold code sooner than it can be compiled. */
    private static final long WARM_UP_BYTES = 64 * 1024;

    private static final int LABEL_WIDTH = 10;

    @Mixin
    MatmulInputs inputs = new MatmulInputs();

    @Option(names = "--variant", paramLabel = "V", description = "One from 'gradus list' (default: auto).")
    String name = Matmul.AUTO;

    @Mixin
    WorkerOptions workers = new WorkerOptions();

    @Option(names = "--out", paramLabel = "FILE", description = "Write C to this .npy or .csv file.")
    @Nullable
    Path out;

    @Mixin
    RankOptions placement = new RankOptions();

    private record Right(
            String variant,
            int m,
            int n,
            int k,
            List<Cell> minima,
            boolean verified,
            double seconds,
            double gflops,
            double relativeError,
            String accuracy,
            Map<String, Double> phases,
            @Nullable String detail,
            @Nullable String fallback,
            @JsonUnwrapped @Nullable Deployment deployment,
            List<String> notes) {}

    /** A wrong result gets no time. */
    private record Wrong(
            String variant,
            int m,
            int n,
            int k,
            List<Cell> minima,
            boolean verified,
            @Nullable Double seconds,
            String error) {}

    @Override
    protected int run(Terminal terminal) {
        Settings settings = workers.applyTo(placement.settings());
        MatmulVariant asked = Matmul.variant(name);
        MatmulVariant likely = inputs.seededShape()
                .map(shape -> asked.resolveOnce(shape, settings))
                .orElse(asked);
        if (out != null) {
            MatrixFiles.requireWritable(out);
        }
        asked.requireAvailable(settings);
        CompletableFuture<Void> warmUp = inputs.bytes() < WARM_UP_BYTES
                ? CompletableFuture.completedFuture(null)
                : CompletableFuture.runAsync(() -> likely.warmUp(settings), Thread.ofPlatform()::start);

        terminal.expect(CheckedProduct.STEPS + (out == null ? 1 : 2));
        terminal.begin("reading the inputs");
        List<String> notes = new ArrayList<>();
        Operands operands = inputs.read(notes::add);
        Shape shape = Shape.of(operands.a(), operands.b());
        MatmulVariant variant = asked.resolveOnce(shape, settings);
        Runnable awaitWarmKernel = () -> {
            warmUp.join();
            if (inputs.bytes() >= WARM_UP_BYTES) {
                variant.warmUp(settings); // Quick, unless the files' shape called for another variant than expected.
            }
        };
        try {
            CheckedProduct product = CheckedProduct.of(
                    variant, operands.a(), operands.b(), settings, out != null, awaitWarmKernel, terminal::begin);
            if (out != null) {
                terminal.begin("writing " + out.getFileName());
                MatrixFiles.write(Objects.requireNonNull(product.c()), out);
            }
            report(describe(variant, shape, product, notes), terminal);
            return ExitStatus.DONE;
        } catch (WrongResultException e) {
            String problem = variant.name() + " gave a wrong result: " + e.getMessage() + ".";
            terminal.error(problem + (out == null ? "" : " Nothing was written."));
            terminal.result(
                    new Wrong(variant.name(), shape.m(), shape.n(), shape.k(), List.of(), false, null, problem));
            return ExitStatus.FAILED;
        }
    }

    private static Right describe(MatmulVariant variant, Shape shape, CheckedProduct product, List<String> notes) {
        variant.warning().ifPresent(notes::add);
        Optional.ofNullable(product.deployment()).flatMap(Deployment::caveat).ifPresent(notes::add);
        if (product.c() == null) {
            notes.add("C stayed with the ranks, and was verified there. --out collects it.");
        }
        if (variant.accuracy() instanceof Accuracy.NormWise) {
            notes.add("This variant's " + Footnotes.NORM_WISE);
        }
        if (product.minima().second().isEmpty()) {
            notes.add("A 1x1 product has no second minimum.");
        }
        if (product.minima().cells().stream().anyMatch(cell -> Float.isNaN(cell.value()))) {
            notes.add("A minimum is NaN, because C has fewer than two cells that are numbers.");
        }
        return new Right(
                variant.name(),
                shape.m(),
                shape.n(),
                shape.k(),
                product.minima().cells(),
                true,
                product.seconds(),
                shape.flops() / product.seconds() / 1e9,
                product.error(),
                variant.accuracy().toString(),
                product.phases(),
                product.detail(),
                product.fallback(),
                product.deployment(),
                notes);
    }

    private void report(Right result, Terminal terminal) {
        String chosen = result.variant.equals(name) ? "" : ", chosen by " + name;
        terminal.labelled(
                "product",
                LABEL_WIDTH,
                "C (%sx%s) = A (%sx%s) * B (%sx%s)"
                        .formatted(result.m, result.n, result.m, result.k, result.k, result.n));
        terminal.labelled(
                "variant", LABEL_WIDTH, result.variant + chosen + parenthesised(Objects.toString(result.detail, "")));
        if (result.fallback != null) {
            terminal.labelled("fallback", LABEL_WIDTH, result.fallback);
        }
        terminal.labelled(
                "minima",
                LABEL_WIDTH,
                result.minima.stream().map(Cell::toString).collect(joining(" and ")));
        terminal.labelled(
                "time",
                LABEL_WIDTH,
                Figures.seconds(result.seconds) + ", " + Figures.number(result.gflops) + " GFLOP/s"
                        + parenthesised(result.deployment == null ? Figures.phases(result.phases) : "start-up aside"));
        if (result.deployment != null) {
            terminal.labelled("phases", LABEL_WIDTH, Figures.phases(result.phases) + ", on the slowest rank");
        }
        terminal.labelled(
                terminal.styled(Style.GOOD, "verified"),
                LABEL_WIDTH,
                "relative error " + Figures.error(result.relativeError) + " against float64");
        if (out != null) {
            terminal.line(String.format("%-" + LABEL_WIDTH + "s%s", "wrote", out));
        }
        result.notes.forEach(note -> terminal.labelled("note", LABEL_WIDTH, note));
        terminal.result(result);
    }

    private static String parenthesised(String text) {
        return text.isEmpty() ? "" : " (" + text + ")";
    }
}
