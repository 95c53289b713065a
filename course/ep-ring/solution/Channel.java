package assignment;

import gradus.course.SharedMemory;

/** The two rings between this rank and one peer. Nothing here waits. */
final class Channel {
    private final SharedMemory.Outgoing outgoing;
    private final SharedMemory.Incoming incoming;
    private final int capacity, slotFloats;
    private long sent, received;

    /** Writes or reads the message with this number, whose slot starts at {@code slots[at]}. */
    interface Mover {
        void move(int message, float[] slots, int at);
    }

    Channel(SharedMemory memory, int peer) {
        outgoing = memory.to(peer);
        incoming = memory.from(peer);
        capacity = memory.capacity();
        slotFloats = memory.slotFloats();
    }

    /** Writes as many of the messages from {@code next} up to {@code end} as there is room for, and says how many. */
    int send(int next, int end, Mover writer) {
        if (next == end) {
            return 0;
        }
        int credit = capacity - (int) (sent - outgoing.head());
        int count = Math.min(credit, end - next);
        for (int i = 0; i < count; i++) {
            writer.move(next + i, outgoing.slots(), start(sent));
            outgoing.publishTail(++sent); // After the slot is written, never before.
        }
        return count;
    }

    /** Reads as many of those messages as have arrived. Any beyond {@code end} belong to the peer's next step. */
    int receive(int next, int end, Mover reader) {
        if (next == end) {
            return 0;
        }
        int count = (int) Math.min(incoming.tail() - received, end - next);
        for (int i = 0; i < count; i++) {
            reader.move(next + i, incoming.slots(), start(received));
            incoming.publishHead(++received); // After the slot is read, never before.
        }
        return count;
    }

    private int start(long message) {
        return (int) (message % capacity) * slotFloats;
    }
}
