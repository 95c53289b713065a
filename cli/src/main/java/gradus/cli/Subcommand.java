package gradus.cli;

import gradus.cli.terminal.Terminal;
import java.util.concurrent.Callable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** A command that talks to the user through a {@link Terminal}. */
public abstract class Subcommand implements Callable<Integer> {
    @Spec
    @SuppressWarnings("NullAway.Init") // picocli sets it.
    private CommandSpec spec;

    /** Does the work, and returns an {@link ExitStatus}. */
    protected abstract int run(Terminal terminal);

    @Override
    public final Integer call() {
        boolean json = ((Gradus) spec.root().userObject()).json;
        try (Terminal terminal =
                new Terminal(spec.commandLine().getOut(), spec.commandLine().getErr(), json)) {
            return run(terminal);
        }
    }
}
