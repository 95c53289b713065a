package gradus.ranks.internal;

import java.lang.foreign.MemorySegment;

/**
 * All that a transport has to provide: start a transfer, and tell whether it has ended. Transfers between two ranks
 * with one tag pair up in the order in which they were started.
 */
public interface Link {

    /** A send or a receive that is under way. */
    @FunctionalInterface
    interface Transfer {
        long PENDING = -1;

        /** Moves the transfer along without waiting. Gives {@link #PENDING} or, once, the bytes that were moved. */
        long poll();

        /** This transfer, with a last step that runs when it ends. */
        default Transfer then(Runnable lastStep) {
            return () -> {
                long moved = poll();
                if (moved != PENDING) {
                    lastStep.run();
                }
                return moved;
            };
        }
    }

    Transfer send(MemorySegment data, int to, int tag);

    Transfer receive(MemorySegment data, int from, int tag);

    /** The most bytes in one transfer. Far below MPI's 2 GiB, so that a copy of a piece is cheap to hold. */
    default long pieceBytes() {
        return 64 << 20;
    }

    /** The same text on the ranks of one host. */
    default String host() {
        return "localhost";
    }

    /** Called by every rank after a job that ended well. */
    default void finish() {}
}
