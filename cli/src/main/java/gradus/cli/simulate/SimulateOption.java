package gradus.cli.simulate;

import gradus.cli.terminal.Terminal;
import gradus.core.BadInputException;
import gradus.core.Settings;
import gradus.core.Variant;
import gradus.core.matmul.Shape;
import gradus.ranks.launch.Transport;
import picocli.CommandLine.Option;

/** The only way onto the simulated GPU. */
public final class SimulateOption {
    /** What runs if the command line does not say. */
    public static final String DEFAULT_VARIANT = "cuda";

    public static final Shape DEFAULT_SIZE = Shape.square(256);
    public static final int DEFAULT_TOKENS = 32;

    @Option(
            names = "--simulate",
            description = "Run CUDA kernels on the simulated GPU: counts and checks, but no times.")
    boolean on;

    public boolean isOn() {
        return on;
    }

    public Settings applyTo(Settings settings) {
        return on ? simulated(settings) : settings;
    }

    /** Gives the terminal a command's result. A simulated one ends with the counts, and loses its times. */
    public void finish(Object result, Terminal terminal) {
        if (on) {
            SimulatedRun run = SimulatedRun.take();
            run.print(terminal);
            terminal.result(run.json(result));
        } else {
            terminal.result(result);
        }
    }

    /** The same for the JSON alone. */
    public Object labelled(Object result) {
        return on ? SimulatedRun.take().json(result) : result;
    }

    /** Refuses a variant that has no kernel to simulate, since its result would pass for a simulated one. */
    public static void requireGpuRung(Variant variant) {
        if (!variant.rung().tier().onGpu()) {
            throw new BadInputException("The simulated GPU is for CUDA rungs, and " + variant.name()
                    + " is not one. Name one, such as cuda, or leave out --simulate.");
        }
    }

    /** Ranks are threads, because each process would have a simulator and counts of its own. */
    static Settings simulated(Settings settings) {
        String threads = Transport.THREADS.toString();
        if (!settings.transport().orElse(threads).equals(threads)) {
            throw new BadInputException("The simulated GPU lives in one process. Use --transport threads.");
        }
        return settings.withSimulation().withTransport(threads);
    }
}
