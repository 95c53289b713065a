package gradus.epcomm;

import gradus.core.RunFailedException;
import gradus.core.Words;
import gradus.epcomm.MemoryMap.Region;
import gradus.epcomm.channel.Window;
import gradus.platform.Backoff;
import gradus.platform.Signals;
import java.lang.invoke.VarHandle;
import java.util.BitSet;

/**
 * Decides when a peer is lost and whom to blame, and keeps this rank's mask. Every wait in a call goes through here.
 */
final class Peers {
    private final Window window;
    private final EpConfig config;
    private final Backoff backoff;
    private final long timeout;
    private final BitSet masked = new BitSet();
    private long step;
    private long waited;
    private boolean gone;

    Peers(Window window, EpConfig config) {
        this.window = window;
        this.config = config;
        this.backoff = Backoff.among(config.ranks);
        this.timeout = config.timeout().toNanos();
    }

    /** Notes which exchange this rank has reached. */
    void reach(long exchange) {
        step = exchange;
        progress();
    }

    /** Restarts the clock. */
    void progress() {
        backoff.reset();
        waited = 0;
    }

    /**
     * Pauses once. Halfway to the timeout it tells the peers, so that they do not take a waiting rank for a dead one.
     */
    void pause() {
        window.idle();
        long before = waited;
        waited = backoff.pause();
        if (before <= timeout / 2 && waited > timeout / 2) {
            tellAll(config.map.stalled, step);
        }
    }

    /**
     * Whether to stop waiting for a peer. Look once more afterwards: it may have sent everything just before it left.
     */
    boolean isLost(int peer) {
        if (waited == 0) {
            return false;
        }
        long stalledAt = read(config.map.stalled, peer);
        boolean heldUp = stalledAt > 0 && stalledAt >= step - 1;
        return read(config.map.left, peer) != 0 || hasDroppedUs(peer) || waited > (heldUp ? 2 * timeout : timeout);
    }

    /** Leaves the group because of a lost peer, and returns the error that names the rank that was lost first. */
    RunFailedException giveUp(int peer, Phase phase) {
        int blamed = (int) read(config.map.left, peer) - 1;
        String why;
        if (blamed == peer) {
            why = "it has left the group. See its own error.";
        } else if (blamed >= 0) {
            why = "it left after losing rank " + blamed + ".";
        } else if (hasDroppedUs(peer)) {
            why = "it has masked this rank.";
        } else {
            why = "it did not answer in " + Words.seconds(config.timeout())
                    + ". If it is only slow, raise the timeout.";
        }
        leave(blamed >= 0 ? blamed : peer);
        return new RunFailedException(
                "Rank " + window.rank() + " lost rank " + peer + " in " + phase.description + ": " + why);
    }

    /** Tells every peer, once, that this rank will say no more, so that none has to wait for its timeout. */
    void leave(int blamed) {
        if (!gone) {
            gone = true;
            tellAll(config.map.left, blamed + 1L);
        }
    }

    boolean hasLeft() {
        return gone;
    }

    void setMasked(int peer, boolean mask) {
        masked.set(peer, mask);
        window.signal(peer, config.map.dropped.at(window.rank()), mask ? 1 : 0);
        // The peer must learn of this before it can see any later write to memory that it may still be reading.
        VarHandle.storeStoreFence();
    }

    boolean isMasked(int peer) {
        return masked.get(peer);
    }

    int[] masked() {
        return masked.stream().toArray();
    }

    /**
     * Masks every peer that has masked this rank, and says whether there was one. Such a peer no longer waits before it
     * reuses its memory, so whatever was just read from it may be torn.
     */
    boolean maskPeersThatMaskedUs() {
        boolean any = false;
        VarHandle.acquireFence();
        for (int peer = 0; config.masking && peer < config.ranks; peer++) {
            if (!isMasked(peer) && hasDroppedUs(peer)) {
                setMasked(peer, true);
                any = true;
            }
        }
        return any;
    }

    private boolean hasDroppedUs(int peer) {
        return read(config.map.dropped, peer) != 0;
    }

    private long read(Region counters, int peer) {
        return Signals.published(window.local(), counters.at(peer));
    }

    private void tellAll(Region counters, long value) {
        for (int peer = 0; peer < config.ranks; peer++) {
            window.signal(peer, counters.at(window.rank()), value);
        }
    }
}
