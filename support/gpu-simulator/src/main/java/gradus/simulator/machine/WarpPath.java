package gradus.simulator.machine;

import org.jspecify.annotations.Nullable;

/** The lanes of a warp that are at the same instruction of the same call. A warp that has diverged has several. */
final class WarpPath {
    Frame frame;
    int next;
    int lanes;

    /** Of the paths that can run, the one with the lowest goes first, so that those ahead wait for those behind. */
    int priority;

    /** Set while it spins on a flag or a lock, so that the lanes it waits for get their turn. */
    boolean spinning;

    /** The barrier or the collective at which it waits. */
    @Nullable
    Instruction waitingAt;

    @Nullable
    Collective collective;

    /** The lanes that the collective's mask names. */
    int members;

    WarpPath(Frame frame, int next, int lanes) {
        this.frame = frame;
        this.next = next;
        this.lanes = lanes;
    }

    /**
     * Sets the priority after a step from this instruction. Lanes that jump back to the start of a loop go behind the
     * loop's end, so that the other lanes finish the same iteration first.
     */
    void arrivedFrom(Instruction last, Frame lastFrame) {
        Instruction target = frame.routine.code()[next];
        boolean loops = frame.equals(lastFrame) && target.rank() <= last.rank();
        priority = loops ? 2 * target.loopEnd() + 1 : 2 * target.rank();
    }

    boolean goesBefore(WarpPath other) {
        if (spinning != other.spinning) {
            return other.spinning;
        }
        return frame.depth != other.frame.depth ? frame.depth > other.frame.depth : priority < other.priority;
    }

    boolean canJoin(WarpPath other) {
        return waitingAt == null && next == other.next && frame.equals(other.frame);
    }
}
