package gradus.epcomm.channel;

import gradus.platform.Signals;
import java.lang.foreign.MemorySegment;
import java.util.List;

/**
 * One rank's view of the memory that every rank exposes, all laid out alike. Rings and mailboxes only write to a peer
 * and only read at home, which is all that a network card offers cheaply.
 */
public interface Window {

    int rank();

    /** A rank's memory, for plain loads. Only the direct path and low-latency mode read another rank's. */
    MemorySegment memoryOf(int rank);

    default MemorySegment local() {
        return memoryOf(rank());
    }

    /** Copies bytes into a peer's memory. The source may be reused at once. */
    default void put(int peer, long offset, MemorySegment from, long fromOffset, long bytes) {
        MemorySegment.copy(from, fromOffset, memoryOf(peer), offset, bytes);
    }

    /** Sets a counter in a peer's memory. It must not become visible before any earlier {@link #put} to that peer. */
    default void signal(int peer, long offset, long value) {
        Signals.publish(memoryOf(peer), offset, value);
    }

    /** Called when the rank has found nothing to do. A transport that does not move by itself moves here. */
    default void idle() {}

    /** A window on memory that all the ranks can address. */
    record Shared(int rank, List<MemorySegment> memories) implements Window {
        @Override
        public MemorySegment memoryOf(int peer) {
            return memories.get(peer);
        }
    }
}
