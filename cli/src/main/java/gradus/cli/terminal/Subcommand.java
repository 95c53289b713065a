package gradus.cli.terminal;

import java.util.concurrent.Callable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** A command that talks to the user through a {@link Terminal}. */
@SuppressWarnings("NullAway.Init") // Both fields are set before it runs.
public abstract class Subcommand implements Callable<Integer> {
    @Spec
    protected CommandSpec spec;

    protected Terminal terminal;

    /** Does the work, and returns an {@link ExitStatus}. */
    protected abstract int run();

    @Override
    public final Integer call() {
        boolean json = spec.root().findOption("--json").getValue();
        terminal = new Terminal(spec.commandLine().getOut(), spec.commandLine().getErr(), json);
        try (var _ = terminal) {
            return run();
        }
    }
}
