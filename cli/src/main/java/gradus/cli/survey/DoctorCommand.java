package gradus.cli.survey;

import gradus.cli.terminal.ExitStatus;
import gradus.cli.terminal.Subcommand;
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
import picocli.CommandLine.Command;

@Command(name = "doctor", description = "Describe this machine, and what to install to unlock more rungs.")
public final class DoctorCommand extends Subcommand {

    /** One thing that Gradus can use: what was found, or else the cure. */
    record Check(String name, boolean ok, String detail) {}

    private record Report(Machine machine, List<Check> checks) {}

    private final List<Check> checks = new ArrayList<>();

    @Override
    protected int run() {
        Machine machine = machine();
        String memory = Figures.gigabytes(machine.memoryBytes()), heap = Figures.gigabytes(machine.heapBytes());
        add("Java", true, machine.java() + " on " + machine.os());
        add("CPU", true, machine.cpu() + ", " + Words.count(machine.cores(), "usable core"));
        add("Memory", true, memory + ", of which Java may use " + heap);
        checkThrough("Vector API", Matmul.variant("simd-packed"));
        checkThrough("OpenBLAS", Matmul.variant("openblas"));
        checkCuda(CudaInstallation.inspect());
        Optional<String> compiler = KernelCompiler.findForSimulator()
                .map(found -> "--simulate compiles with " + found.name() + " (" + found.location() + ")");
        add("Simulated GPU", compiler.isPresent(), compiler.orElseGet(CommandCompiler::missing));
        List.of(Transport.values()).forEach(this::checkTransport);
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

    /** This machine, as results and headings name it. */
    public static Machine machine() {
        return Machine.here(CudaInstallation.gpus().stream().map(Gpu::name).toList());
    }

    private void add(String name, boolean ok, String detail) {
        checks.add(new Check(name, ok, detail));
    }

    private void checkCuda(CudaInstallation cuda) {
        add("GPU driver", cuda.driver().usable(), cuda.driver().detail());
        for (Gpu gpu : cuda.devices()) {
            List<Integer> reached = cuda.peersOf(gpu);
            String peers = reached.isEmpty() ? "no peer access to another GPU" : "peer access to GPUs " + reached;
            String detail = gpu.name() + ", compute capability " + gpu.capability() + ", " + gpu.multiprocessors()
                    + " multiprocessors, " + Figures.gigabytes(gpu.memoryBytes()) + ", " + peers;
            add("GPU " + gpu.ordinal(), true, detail);
        }
        if (cuda.driver().usable()) { // Without a driver there is no use in installing these.
            add("NVRTC", cuda.nvrtc().usable(), cuda.nvrtc().detail());
            add("cuBLAS", cuda.cublas().usable(), cuda.cublas().detail());
        }
    }

    private void checkTransport(Transport transport) {
        String remark = transport == Transport.best()
                ? ", the default"
                : transport.opensPorts() ? ". It opens ports to the network, so it is not the default." : "";
        Optional<String> usage = transport.description().map(found -> "--transport " + found + remark);
        Optional<String> obstacle = transport.obstacle();
        add("MPI " + transport, obstacle.isEmpty(), usage.orElseGet(obstacle::orElseThrow));
    }

    /** The variant that uses a thing knows best whether it works. */
    private void checkThrough(String name, MatmulVariant variant) {
        Optional<String> problem = variant.obstacle(Settings.defaults()).or(variant::warning);
        if (problem.isPresent()) {
            add(name, false, problem.get());
            return;
        }
        try (MatmulJob job = variant.prepare(Shape.square(256), Settings.defaults())) {
            add(name, true, job.detail().orElse("found"));
        }
    }
}
