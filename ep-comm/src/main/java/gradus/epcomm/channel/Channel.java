package gradus.epcomm.channel;

import gradus.platform.Signals;
import java.lang.foreign.MemorySegment;

/**
 * The two rings between this rank and one peer. A ring lies in its receiver's memory. Its tail counts the slots ever
 * filled and its head the slots ever freed; both only grow, and each lies with the rank that polls it. Nothing here
 * waits.
 */
public final class Channel {

    /**
     * Where the rings and counters lie in every rank's memory; each is an array by peer.
     *
     * @param chunk the most slots filled for one tail signal, and the fewest freed for one head signal
     */
    public record Geometry(int slots, int chunk, long slotBytes, long rings, long tails, long heads, long stride) {
        public long slot(int sender, long position) {
            return rings + ((long) sender * slots + position % slots) * slotBytes;
        }
    }

    private final Window window;
    private final Geometry geometry;
    private final int peer;
    private long filled;
    private long consumed;
    private long freed;

    public Channel(Window window, Geometry geometry, int peer) {
        this.window = window;
        this.geometry = geometry;
        this.peer = peer;
    }

    /** The sender's credit: how many slots it may fill without overwriting one that the peer still needs. */
    public int credit() {
        long head = Signals.published(window.local(), geometry.heads() + peer * geometry.stride());
        return geometry.slots() - (int) (filled - head);
    }

    /** Spends one credit. The peer sees nothing until {@link #flush}. */
    public void fill(MemorySegment from, long offset, long bytes) {
        window.put(peer, geometry.slot(window.rank(), filled++), from, offset, bytes);
    }

    public void flush() {
        window.signal(peer, geometry.tails() + window.rank() * geometry.stride(), filled);
    }

    /** How many of the peer's messages are ready to be read. */
    public int arrived() {
        return (int) (Signals.published(window.local(), geometry.tails() + peer * geometry.stride()) - consumed);
    }

    /** Where the oldest of them lies in this rank's memory. */
    public long oldest() {
        return geometry.slot(peer, consumed);
    }

    /**
     * Ends the use of the oldest message. Credit goes back a chunk at a time, so up to a chunk less one slot may be
     * held back for ever: a ring needs room for a second chunk, or its sender could wait for that credit.
     */
    public void consume() {
        if (++consumed - freed == geometry.chunk()) {
            freed = consumed;
            window.signal(peer, geometry.heads() + window.rank() * geometry.stride(), freed);
        }
    }
}
