package gradus.course;

/**
 * All that ranks share: for each sender and each receiver, a few slots and two counters.
 *
 * <p>The tail counts the messages ever written, and the head those ever read. Both start at 0 and only grow. Message
 * number i lies in slot {@code i % capacity()}, and slot s starts at index {@code s * slotFloats()} of the array.
 */
public interface SharedMemory {

    /** The sender's end of a ring. */
    interface Outgoing {
        float[] slots();

        /** An acquiring read: the receiver is done with every message below this number. */
        long head();

        /** A releasing write: whoever reads this tail also sees what was written to the slots before. */
        void publishTail(long tail);
    }

    /** The receiver's end. */
    interface Incoming {
        float[] slots();

        /** An acquiring read: every message below this number is complete. */
        long tail();

        /** A releasing write, which lets the sender use the slots again. */
        void publishHead(long head);
    }

    int rank();

    /** The slots in each ring, 1 or more. */
    int capacity();

    /** The same as {@link Exchange.Layer#slotFloats}. */
    int slotFloats();

    /** A rank has a ring to itself too. */
    Outgoing to(int receiver);

    Incoming from(int sender);

    /** Gives the core away. Call it when nothing could be sent or received, since ranks may outnumber cores. */
    void idle();
}
