package assignment;

import gradus.course.SharedMemory;

/** The two rings between this rank and one peer. Nothing here may wait. Change its methods as you see fit. */
@SuppressWarnings("unused") // Until the TODOs are done.
final class Channel {
    private final SharedMemory.Outgoing outgoing;
    private final SharedMemory.Incoming incoming;

    /** Writes or reads the message with this number, whose slot starts at {@code slots[at]}. */
    interface Mover {
        void move(int message, float[] slots, int at);
    }

    Channel(SharedMemory memory, int peer) {
        outgoing = memory.to(peer);
        incoming = memory.from(peer);
    }

    /** Writes as many of the messages from {@code next} up to {@code end} as there is room for, and says how many. */
    int send(int next, int end, Mover writer) {
        // TODO: work out the credit from outgoing.head(), fill slots, and publish the tail.
        return 0;
    }

    /** Reads as many of those messages as have arrived, and says how many. */
    int receive(int next, int end, Mover reader) {
        // TODO: read incoming.tail(), empty slots, and publish the head.
        return 0;
    }
}
