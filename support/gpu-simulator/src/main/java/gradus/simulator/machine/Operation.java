package gradus.simulator.machine;

/** What an instruction does. */
@FunctionalInterface
public interface Operation {

    /** Runs it in the lanes whose bits are set. There is at least one. */
    void run(Warp warp, int lanes);

    /**
     * An operation that may jump, wait or end a thread. It always runs in all lanes of the warp's current path, since
     * the lanes that its guard leaves out are first given a path of their own.
     */
    @FunctionalInterface
    interface Control extends Operation {}
}
