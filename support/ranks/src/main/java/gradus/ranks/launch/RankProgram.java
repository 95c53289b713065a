package gradus.ranks.launch;

import gradus.ranks.comm.Communicator;

/**
 * The code of a job's ranks. Each rank makes one instance with the constructor that has no arguments, and keeps it, with
 * whatever it has loaded, until the {@link RankGroup} is closed. Ranks may share a JVM, so state is never static.
 */
public interface RankProgram extends AutoCloseable {

    /** This rank's side of one {@link RankGroup#call}. Always runs on the same thread. */
    void serve(Communicator world, RankChannel caller);

    /** Frees threads and memory: the rank goes on to other jobs. */
    @Override
    default void close() {}
}
