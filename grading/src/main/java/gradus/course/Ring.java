package gradus.course;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLongArray;

/**
 * The memory between one sender and one receiver, and the rules for it.
 *
 * <p>On a real processor a race may show once in a million runs. So a strict ring gives each end an array of its own,
 * and copies a slot across only when the tail says so. A race then fails every time.
 */
public final class Ring {
    /** Words with different writers lie 128 bytes apart, or each write would take the other's cache line away. */
    private static final int TAIL = 16,
            HEAD = 32,
            SENDER_POLLS = 48,
            HEAD_SEEN = 49,
            RECEIVER_POLLS = 64,
            TAIL_SEEN = 65;

    // The watch's own: the polls at its last mark.
    private long senderPollsThen, receiverPollsThen;

    private final AtomicLongArray words = new AtomicLongArray(80);
    private final int capacity, slotFloats;
    private final boolean strict;
    private final float[] written, published, read;

    Ring(int capacity, int slotFloats, boolean strict) {
        this.capacity = capacity;
        this.slotFloats = slotFloats;
        this.strict = strict;
        written = new float[capacity * slotFloats];
        Arrays.fill(written, Node.STALE);
        published = strict ? written.clone() : written;
        read = strict ? written.clone() : written;
    }

    final SharedMemory.Outgoing outgoing = new SharedMemory.Outgoing() {
        @Override
        public float[] slots() {
            return written;
        }

        @Override
        public long head() {
            requireUntouched();
            return poll(HEAD, SENDER_POLLS, HEAD_SEEN);
        }

        @Override
        public void publishTail(long tail) {
            long before = words.getPlain(TAIL);
            if (tail < before) {
                throw Ranks.broken("A tail went down. It counts all messages: take % capacity only to find a slot.");
            }
            if (tail - words.getPlain(HEAD_SEEN) > capacity) {
                throw Ranks.broken("A ring was overrun: its tail is more than its capacity ahead of the last head"
                        + " that the sender read. Wait for credit before you write.");
            }
            requireUntouched();
            for (long message = before; strict && message < tail; message++) {
                System.arraycopy(written, start(message), published, start(message), slotFloats);
                System.arraycopy(written, start(message), read, start(message), slotFloats);
            }
            words.setRelease(TAIL, tail);
        }
    };

    final SharedMemory.Incoming incoming = new SharedMemory.Incoming() {
        @Override
        public float[] slots() {
            return read;
        }

        @Override
        public long tail() {
            return poll(TAIL, RECEIVER_POLLS, TAIL_SEEN);
        }

        @Override
        public void publishHead(long head) {
            long before = words.getPlain(HEAD);
            if (head < before) {
                throw Ranks.broken("A head went down. It counts all messages: take % capacity only to find a slot.");
            }
            if (head > words.getPlain(TAIL_SEEN)) {
                throw Ranks.broken("A head passed the last tail that the receiver read. Wait for a message to arrive.");
            }
            for (long message = before; strict && message < head; message++) {
                Arrays.fill(read, start(message), start(message) + slotFloats, Node.STALE);
            }
            words.setRelease(HEAD, head);
        }
    };

    /** A published slot is the receiver's until the sender has seen the head pass it. */
    void requireUntouched() {
        for (long message = words.getPlain(HEAD_SEEN); strict && message < words.getPlain(TAIL); message++) {
            int from = start(message), to = from + slotFloats;
            if (!Arrays.equals(written, from, to, published, from, to)) {
                throw Ranks.broken("A race: a slot was written while the receiver may have been reading it. Wait for"
                        + " credit, then fill the slot, and only then publish the tail.");
            }
        }
    }

    /** The polls are counted from here on. */
    void mark() {
        senderPollsThen += headPolls();
        receiverPollsThen += tailPolls();
    }

    long headPolls() {
        return words.getOpaque(SENDER_POLLS) - senderPollsThen;
    }

    long tailPolls() {
        return words.getOpaque(RECEIVER_POLLS) - receiverPollsThen;
    }

    /** Grows whenever either end gets further. */
    long progress() {
        return words.get(HEAD) + words.get(TAIL);
    }

    boolean isFull() {
        return unread() == capacity;
    }

    long unread() {
        return words.get(TAIL) - words.get(HEAD);
    }

    @Override
    public String toString() {
        String state = isFull() ? "full" : unread() == 0 ? "empty" : unread() + " unread";
        return "head " + words.get(HEAD) + ", tail " + words.get(TAIL) + ": " + state;
    }

    private long poll(int counter, int polls, int seen) {
        if (Thread.currentThread().isInterrupted()) {
            throw new Ranks.Failure("Another rank has failed.");
        }
        words.setOpaque(polls, words.getPlain(polls) + 1);
        long value = words.getAcquire(counter);
        words.setPlain(seen, value);
        return value;
    }

    private int start(long message) {
        return (int) (message % capacity) * slotFloats;
    }
}
