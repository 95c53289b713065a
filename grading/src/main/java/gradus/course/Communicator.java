package gradus.course;

/**
 * A rank's only way to the others: MPI's point-to-point calls.
 *
 * <p>A buffer is an array of a primitive type, such as a {@code float[]}. Messages from one rank to another match that
 * rank's receives in order, and both sides must name the same type and count. A rank may send to itself. Nothing is
 * buffered on the way, so a send ends only when its receive has begun, as with {@code MPI_Ssend}.
 */
public interface Communicator {

    /** A send or receive that has begun. Leave its part of the buffer alone until {@link #await} has returned. */
    interface Request {
        /** {@code MPI_Wait}. */
        void await();
    }

    /** From 0 to {@code size() - 1}. */
    int rank();

    int size();

    /** Where a rank's share of so many rows begins. It ends where the next rank's begins, and may be empty. */
    default int firstRow(int rows, int rank) {
        return (int) ((long) rows * rank / size());
    }

    /** {@code MPI_Issend}: begins to send {@code buffer[offset]} to {@code buffer[offset + count - 1]}. */
    Request beginSend(Object buffer, int offset, int count, int destination);

    /** {@code MPI_Irecv}. */
    Request beginReceive(Object buffer, int offset, int count, int source);

    /** {@code MPI_Ssend}. */
    default void send(Object buffer, int offset, int count, int destination) {
        beginSend(buffer, offset, count, destination).await();
    }

    /** {@code MPI_Recv}. */
    default void receive(Object buffer, int offset, int count, int source) {
        beginReceive(buffer, offset, count, source).await();
    }
}
