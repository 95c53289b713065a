package gradus.cli.terminal;

import gradus.harness.results.Status;
import java.util.List;

/** The exit statuses that scripts rely on. */
public final class ExitStatus {
    public static final int DONE = 0;
    public static final int FAILED = 1;
    public static final int BAD_INPUT = 2;
    public static final int UNAVAILABLE = 3;

    private ExitStatus() {}

    /** For a command that tries several variants: skips are fine, unless nothing ran at all. */
    public static int of(List<Status> outcomes) {
        return outcomes.contains(Status.FAILED) ? FAILED : outcomes.contains(Status.OK) ? DONE : UNAVAILABLE;
    }
}
