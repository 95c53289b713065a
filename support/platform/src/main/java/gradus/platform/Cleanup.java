package gradus.platform;

/** An action that runs when its {@code try} block ends, or when Ctrl-C ends the JVM first. */
public final class Cleanup implements AutoCloseable {
    private final Runnable action;
    private final Thread hook;

    /** The action must bear running twice, since Ctrl-C can come while the block is ending. */
    public Cleanup(Runnable action) {
        this.action = action;
        this.hook = new Thread(action, "gradus-cleanup");
        Runtime.getRuntime().addShutdownHook(hook);
    }

    @Override
    public void close() {
        action.run();
        try {
            Runtime.getRuntime().removeShutdownHook(hook);
        } catch (IllegalStateException shuttingDown) {
            // The hook has already started.
        }
    }
}
