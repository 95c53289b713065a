package gradus.cli.simulate;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import gradus.cli.terminal.ExitStatus;
import gradus.cli.terminal.Subcommand;
import gradus.core.RunFailedException;
import gradus.core.Settings;
import gradus.core.Tier;
import gradus.core.Variant;
import gradus.core.Variants;
import gradus.core.matmul.Matmul;
import gradus.core.matmul.MatmulVariant;
import gradus.core.matmul.Shape;
import gradus.core.matmul.SimulatedProduct;
import gradus.gpu.GpuCounts;
import gradus.gpu.KernelCompiler;
import gradus.gpu.KernelCounts;
import gradus.harness.WrongResultException;
import gradus.harness.matmul.bench.CheckedProduct;
import gradus.harness.matmul.bench.CheckedProduct.Operands;
import gradus.report.text.Table;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "simulate", description = "Compare the CUDA matmul rungs by their counts, on the simulated GPU.")
public final class SimulateCommand extends Subcommand {
    @Option(names = "--size", paramLabel = "S", description = "Random inputs of size N or MxNxK (default: 256).")
    Shape shape = SimulateOption.DEFAULT_SIZE;

    @Option(
            names = "--variants",
            split = ",",
            paramLabel = "V",
            description = "Only these rungs (default: all for one GPU that the simulated one can run).")
    List<String> names = List.of();

    private record Entry(String variant, String idea, boolean verified, GpuCounts counts, List<KernelCounts> kernels) {}

    private record Report(boolean simulated, @JsonUnwrapped Shape shape, String compiler, List<Entry> results) {}

    @Override
    protected int run() {
        SimulatedProduct.requireQuick(shape);
        String compiler = KernelCompiler.forSimulator().name();
        Settings settings = SimulateOption.simulated(Settings.defaults());
        List<MatmulVariant> rungs = Variants.select(Matmul.variants(), names).stream()
                .filter(variant -> !names.isEmpty()
                        || (variant.rung().tier() == Tier.GPU
                                && variant.role() == Variant.Role.RUNG
                                && variant.obstacle(settings).isEmpty()))
                .toList();
        rungs.forEach(SimulateOption::requireGpuRung);
        rungs.forEach(rung -> rung.requireAvailable(settings));
        terminal.expect(rungs.size());
        List<Entry> entries = new ArrayList<>();
        var table = new Table.Builder();
        for (MatmulVariant rung : rungs) {
            terminal.begin(rung.name());
            SimulatedRun run = count(rung, settings);
            entries.add(new Entry(rung.name(), rung.rung().idea(), true, run.total(), run.kernels()));
            SimulatedRun.addCounts(table.row("rung", rung.name()), run.total());
        }
        String title = "A " + shape + " product on the simulated GPU, verified for each rung (" + compiler + ")";
        terminal.print(table.titled(title, SimulatedRun.LEGEND));
        terminal.line("");
        entries.forEach(entry -> terminal.labelled(entry.variant, 17, entry.idea));
        terminal.line("\n'gradus matmul --simulate --variant RUNG' shows a rung's counts line by line.");
        terminal.result(new Report(true, shape, compiler, entries));
        return ExitStatus.DONE;
    }

    private SimulatedRun count(MatmulVariant rung, Settings settings) {
        try {
            var _ = CheckedProduct.of(rung, Operands.seeded(shape, 1), settings, false, SimulatedRun::take, _ -> {});
            return SimulatedRun.take();
        } catch (WrongResultException e) {
            throw new RunFailedException(rung.name() + " gave a wrong result: " + e.getMessage() + ".", e);
        }
    }
}
