package gradus.epcomm;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import gradus.core.BadInputException;
import gradus.core.ExclusiveUse;
import gradus.core.RunFailedException;
import gradus.core.ep.RowFormat;
import gradus.epcomm.channel.Window;
import gradus.platform.Signals;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.function.Supplier;

/**
 * A small message from every rank to every rank: the one way in which ranks keep in step. With nothing in it, a
 * barrier.
 *
 * <p>Exchanges are numbered, and a signal is the number of the latest, so signals are never cleared. A rank posts n + 1
 * only after it has heard n from everybody, so it is never two ahead, and two halves of mailboxes are enough.
 */
@SuppressWarnings("EnumOrdinal") // Ordinals only cross between ranks that run the same code.
final class SignalExchange {
    /** A message has this many longs for its caller, and then an int for each local expert. */
    private static final int FIELDS = 3;

    // The header lets a receiver notice a peer that is in another call.
    private static final long NUMBER = 0;
    private static final long SUBJECT = 8;
    private static final long PHASE = 16;
    private static final long BODY = 24;
    private static final long PER_EXPERT = BODY + FIELDS * Long.BYTES;

    final Peers peers;

    /** By peer: how long low-latency calls have waited for it. */
    final long[] waitNanos;

    /** Keeps a second thread out of the whole buffer. */
    final ExclusiveUse use = new ExclusiveUse("buffer");

    private final Window window;
    private final EpConfig config;
    private final MemorySegment outbox;
    private final long messageBytes;
    private final int[] awaited;
    private long number;
    private long subject;
    private Phase phase = Phase.COUNTS;
    private boolean pending;

    SignalExchange(Window window, EpConfig config) {
        this.window = window;
        this.config = config;
        this.peers = new Peers(window, config);
        this.messageBytes = messageBytes(config);
        this.outbox = Arena.ofAuto().allocate(config.ranks * messageBytes, Long.BYTES);
        this.awaited = new int[config.ranks];
        this.waitNanos = new long[config.ranks];
    }

    static long messageBytes(EpConfig config) {
        return PER_EXPERT + Math.ceilDiv(config.placement().localExperts(), 2) * 8L;
    }

    /** A subject that stands for a handle, or 0, and a row format together. */
    static long subject(long handle, RowFormat format) {
        return handle * RowFormat.values().length + format.ordinal();
    }

    /** The number of the latest exchange, which is the same on every rank. */
    long number() {
        return number;
    }

    /** Begins a call, unless another thread is in one, or the last one is not over or has failed. */
    ExclusiveUse.Entry enter() {
        try (var _ = use.enter()) {
            requireMember();
            if (pending) {
                throw new BadInputException("The last " + phase.description
                        + " has not ended. Call its hook's receive, or its await, first.");
            }
            return use.enter();
        }
    }

    void requireMember() {
        if (peers.hasLeft()) {
            throw new BadInputException(
                    "Rank " + window.rank() + "'s buffer is closed or has failed. Make a new group.");
        }
    }

    /** Runs steps that peers depend on. If they fail halfway, this rank is out of step for good, so it leaves. */
    <T> T collective(Supplier<T> steps) {
        try {
            return steps.get();
        } catch (RuntimeException | Error failure) {
            peers.leave(window.rank());
            throw failure;
        }
    }

    void collective(Runnable steps) {
        var _ = collective(() -> {
            steps.run();
            return true;
        });
    }

    /** Notes that a call has begun whose message is not posted yet. */
    void begin(Phase next) {
        phase = next;
        pending = true;
    }

    void setField(int peer, int field, long value) {
        outbox.set(JAVA_LONG, peer * messageBytes + BODY + 8L * field, value);
    }

    void setForExpert(int peer, int localExpert, int value) {
        outbox.set(JAVA_INT, peer * messageBytes + PER_EXPERT + 4L * localExpert, value);
    }

    long field(int peer, int field) {
        return window.local().get(JAVA_LONG, mailbox(peer) + BODY + 8L * field);
    }

    int forExpert(int peer, int localExpert) {
        return window.local().get(JAVA_INT, mailbox(peer) + PER_EXPERT + 4L * localExpert);
    }

    void run(Phase next, long nextSubject) {
        post(next, nextSubject);
        await();
    }

    /**
     * Sends the messages, and with them publishes all that this rank has written. The ranks' subjects must be equal.
     */
    void post(Phase next, long nextSubject) {
        begin(next);
        subject = nextSubject;
        number++;
        for (int peer = 0; peer < config.ranks; peer++) {
            if (!peers.isMasked(peer)) {
                long message = peer * messageBytes;
                outbox.set(JAVA_LONG, message + NUMBER, number);
                outbox.set(JAVA_LONG, message + SUBJECT, subject);
                outbox.set(JAVA_INT, message + PHASE, phase.ordinal());
                window.put(peer, mailbox(window.rank()), outbox, message, messageBytes);
                window.signal(peer, config.map.posted.at(window.rank()), number);
            }
        }
    }

    /** Waits until every peer's message has come, or that peer is masked. */
    void await() {
        int count = 0;
        for (int peer = 0; peer < config.ranks; peer++) {
            if (!peers.isMasked(peer)) {
                awaited[count++] = peer;
            }
        }
        peers.reach(number);
        long start = System.nanoTime();
        count = poll(count);
        while (count > 0) {
            peers.pause();
            long now = System.nanoTime();
            for (int i = 0; phase.isLowLatency() && i < count; i++) {
                waitNanos[awaited[i]] += now - start;
            }
            start = now;
            count = poll(count);
        }
        pending = false;
    }

    /** Strikes off the peers that have answered or are lost, and returns how many remain. */
    private int poll(int count) {
        int remaining = 0;
        for (int i = 0; i < count; i++) {
            int peer = awaited[i];
            boolean lost = peers.isLost(peer);
            if (Signals.published(window.local(), config.map.posted.at(peer)) < number) {
                if (lost) {
                    lose(peer);
                } else {
                    awaited[remaining++] = peer;
                }
            } else if (window.local().get(JAVA_LONG, mailbox(peer) + NUMBER) != number) {
                lose(peer); // It went on without this rank.
            } else {
                requireSameCall(peer);
            }
        }
        return remaining;
    }

    private void lose(int peer) {
        if (!config.masking || !phase.isLowLatency()) {
            throw peers.giveUp(peer, phase);
        }
        peers.setMasked(peer, true);
    }

    private void requireSameCall(int peer) {
        int theirs = window.local().get(JAVA_INT, mailbox(peer) + PHASE);
        if (theirs != phase.ordinal() || window.local().get(JAVA_LONG, mailbox(peer) + SUBJECT) != subject) {
            String what = theirs == phase.ordinal()
                    ? "has another handle or row format"
                    : "is in " + Phase.values()[theirs].description;
            throw new RunFailedException("Rank " + window.rank() + " is in " + phase.description + ", but rank " + peer
                    + " " + what + ". All ranks must make the same calls in the same order.");
        }
    }

    private long mailbox(int sender) {
        return config.map.mailboxes.at((number & 1) * config.ranks + sender);
    }
}
