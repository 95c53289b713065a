package gradus.cli.survey;

import gradus.cli.terminal.ExitStatus;
import gradus.cli.terminal.Subcommand;
import gradus.cli.terminal.Terminal;
import gradus.cli.terminal.Terminal.Style;
import gradus.core.Settings;
import gradus.core.Words;
import gradus.core.matmul.Matmul;
import gradus.core.matmul.MatmulJob;
import gradus.core.matmul.MatmulVariant;
import gradus.core.matmul.Shape;
import gradus.cuda.CudaInstallation;
import gradus.gpu.CommandCompiler;
import gradus.gpu.Gpu;
import gradus.gpu.KernelCompiler;
import gradus.harness.results.Machine;
import gradus.ranks.launch.Transport;
import gradus.report.text.Figures;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import picocli.CommandLine.Command;

@Command(name = "doctor", description = "Describe this machine, and what to install to unlock more rungs.")
public final class DoctorCommand extends Subcommand {

    /** One thing that Gradus can use: what was found, or else the cure. */
    record Check(String name, boolean ok, String detail) {}

    private record Report(Machine machine, List<Check> checks) {}

    @Override
    protected int run(Terminal terminal) {
        Machine machine = Hardware.machine();
        List<Check> checks = new ArrayList<>();
        checks.add(new Check("Java", true, machine.java() + " on " + machine.os()));
        checks.add(new Check("CPU", true, machine.cpu() + ", " + Words.count(machine.cores(), "usable core")));
        checks.add(new Check(
                "Memory",
                true,
                Figures.gigabytes(machine.memoryBytes()) + ", of which Java may use "
                        + Figures.gigabytes(machine.heapBytes())));
        checks.add(throughVariant("Vector API", Matmul.variant("simd-packed")));
        checks.add(throughVariant("OpenBLAS", Matmul.variant("openblas")));
        checks.addAll(cuda(CudaInstallation.inspect()));
        checks.add(simulator());
        Stream.of(Transport.values()).map(DoctorCommand::transport).forEach(checks::add);
        for (Check check : checks) {
            String state = check.ok ? terminal.styled(Style.GOOD, "ok") : terminal.styled(Style.WARNING, "--");
            terminal.labelled(state + "  " + check.name, 18, check.detail);
        }
        if (checks.stream().anyMatch(check -> !check.ok)) {
            terminal.line("\nWhat is marked -- is optional. 'gradus list' shows the rungs that wait for it.");
        }
        terminal.result(new Report(machine, checks));
        return ExitStatus.DONE;
    }

    private static List<Check> cuda(CudaInstallation cuda) {
        List<Check> checks = new ArrayList<>();
        checks.add(new Check("GPU driver", cuda.driver().usable(), cuda.driver().detail()));
        for (Gpu gpu : cuda.devices()) {
            List<Integer> reached = cuda.peersOf(gpu);
            String peers = reached.isEmpty() ? "no peer access to another GPU" : "peer access to GPUs " + reached;
            checks.add(new Check(
                    "GPU " + gpu.ordinal(),
                    true,
                    gpu.name() + ", compute capability " + gpu.capability() + ", " + gpu.multiprocessors()
                            + " multiprocessors, " + Figures.gigabytes(gpu.memoryBytes()) + ", " + peers));
        }
        if (cuda.driver().usable()) { // Without a driver there is no use in installing these.
            checks.add(new Check("NVRTC", cuda.nvrtc().usable(), cuda.nvrtc().detail()));
            checks.add(new Check("cuBLAS", cuda.cublas().usable(), cuda.cublas().detail()));
        }
        return checks;
    }

    private static Check simulator() {
        return KernelCompiler.findForSimulator()
                .map(compiler -> new Check(
                        "Simulated GPU",
                        true,
                        "--simulate compiles with " + compiler.name() + " (" + compiler.location() + ")"))
                .orElseGet(() -> new Check("Simulated GPU", false, CommandCompiler.missing()));
    }

    private static Check transport(Transport transport) {
        String remark = transport == Transport.best()
                ? ", the default"
                : transport.opensPorts() ? ". It opens ports to the network, so it is not the default." : "";
        return new Check(
                "MPI " + transport,
                transport.obstacle().isEmpty(),
                transport
                        .description()
                        .map(found -> "--transport " + found + remark)
                        .or(transport::obstacle)
                        .orElseThrow());
    }

    /** The variant that uses a thing knows best whether it works. */
    private static Check throughVariant(String name, MatmulVariant variant) {
        Optional<String> problem = variant.obstacle(Settings.defaults()).or(variant::warning);
        if (problem.isPresent()) {
            return new Check(name, false, problem.get());
        }
        try (MatmulJob job = variant.prepare(Shape.square(256), Settings.defaults())) {
            return new Check(name, true, job.detail().orElse("found"));
        }
    }
}
