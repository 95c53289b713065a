package gradus.cli.ep;

import static java.util.Objects.requireNonNullElse;

import gradus.cli.options.GpuLimits;
import gradus.cli.simulate.SimulateOption;
import gradus.cli.simulate.SimulatedRun;
import gradus.cli.terminal.ExitStatus;
import gradus.cli.terminal.Subcommand;
import gradus.core.Settings;
import gradus.core.ep.Ep;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpVariant;
import gradus.core.ep.LayerLimits;
import gradus.core.ep.SimulatedLayer;
import gradus.formats.batch.ResultFolder;
import gradus.harness.WrongResultException;
import gradus.harness.ep.bench.CheckedLayer;
import gradus.harness.ep.bench.EpInput;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "ep", description = "Dispatch tokens to their experts, combine the results, and verify both.")
public final class EpCommand extends Subcommand {

    @Mixin
    EpInputs inputs = new EpInputs();

    @Mixin
    GpuLimits gpu = new GpuLimits();

    @Option(
            names = "--tokens",
            paramLabel = "T",
            description = "Tokens on each rank (default: 1024, or 128 in low-latency mode; fewer for many ranks).")
    @Nullable
    Integer tokens;

    @Option(names = "--seed", paramLabel = "N", description = "The seed of tokens, routing and weights (default: 1).")
    long seed = 1;

    @Option(
            names = "--variant",
            paramLabel = "V",
            description =
                    "One from 'gradus list' (default: threads; mpi with --transport, --ranks-per-node or mpirun).")
    @Nullable
    String chosen;

    @Option(names = "--threads", paramLabel = "T", description = "Workers for forkjoin (default: every core).")
    int threads = Settings.defaults().threads();

    @Option(
            names = "--repeat",
            paramLabel = "N",
            description = "Timed rounds after the verified one (default: a second's worth).")
    @Nullable
    Integer repeat;

    @Option(names = "--out", paramLabel = "DIR", description = "Write each rank's results to DIR/rank<r>/.")
    @Nullable
    Path out;

    @Mixin
    SimulateOption simulate = new SimulateOption();

    /** A wrong result gets no time. */
    private record Wrong(String variant, int ranks, boolean verified, String error) {}

    @Override
    protected int run() {
        Settings settings = simulate.applyTo(gpu.applyTo(inputs.settings().withThreads(threads)));
        EpOptions options = inputs.options(seed);
        String name = requireNonNullElse(
                chosen, simulate.isOn() ? SimulateOption.DEFAULT_VARIANT : inputs.asksForMpi() ? "mpi" : "threads");
        EpVariant variant = Ep.variant(name);
        if (simulate.isOn()) {
            SimulateOption.requireGpuRung(variant);
            inputs.mostDefaultTokens = SimulateOption.DEFAULT_TOKENS;
        }
        if (repeat != null) {
            LayerLimits.within("--repeat", repeat, 1, 1_000_000);
        }
        EpInput input = EpInput.of(inputs.source(tokens, seed), options);
        if (simulate.isOn()) {
            SimulatedLayer.requireQuick(input.shape(), options);
            var _ = SimulatedRun.take();
        }
        ResultFolder folder = out == null ? null : new ResultFolder(out, input.shape(), options.mode());
        terminal.expect(CheckedLayer.STEPS - (folder == null ? 1 : 0));
        try {
            new EpReport(CheckedLayer.of(variant, input, settings, repeat, folder, terminal::begin), options, terminal)
                    .print(out, simulate);
            return ExitStatus.DONE;
        } catch (WrongResultException e) {
            String problem = name + " gave a wrong result: " + e.getMessage() + ".";
            terminal.error(problem);
            terminal.result(simulate.labelled(new Wrong(name, input.shape().ranks(), false, problem)));
            return ExitStatus.FAILED;
        }
    }
}
