package gradus.cli.terminal;

import java.util.concurrent.Callable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** A command that talks to the user through a {@link Terminal}. */
public abstract class Subcommand implements Callable<Integer> {
    @Spec
    @SuppressWarnings("NullAway.Init") // picocli sets it.
    protected CommandSpec spec;

    /** Does the work, and returns an {@link ExitStatus}. */
    protected abstract int run(Terminal terminal);

    @Override
    public final Integer call() {
        boolean json = spec.root().findOption("--json").getValue();
        try (Terminal terminal =
                new Terminal(spec.commandLine().getOut(), spec.commandLine().getErr(), json)) {
            return run(terminal);
        }
    }
}
