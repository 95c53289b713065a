package gradus.ranks.internal;

import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * One send or receive of any length, cut into the pieces that a link can carry. The last piece is always short, or even
 * empty, so two ends that disagree about the length find out.
 */
public final class Message {
    /** Two pieces keep the link busy, and bound the memory of a transport that copies them. */
    private static final int WINDOW = 2;

    /** MPI's term for what pairs a send with a receive. Messages with one envelope arrive in the order in which they were started. */
    public record Envelope(boolean outgoing, int peer, int tag) {}

    private record Piece(Link.Transfer transfer, long bytes) {}

    private final Envelope envelope;
    private final MemorySegment data;
    private final Queue<Piece> inFlight = new ArrayDeque<>(WINDOW);
    private @Nullable Message ahead;
    private long offset;
    private boolean allStarted;

    /** No piece starts before every piece of the message {@code ahead} has. */
    public Message(Envelope envelope, MemorySegment data, @Nullable Message ahead) {
        this.envelope = envelope;
        this.data = data;
        this.ahead = ahead;
    }

    int peer() {
        return envelope.peer();
    }

    boolean blocks(Envelope other) {
        return !allStarted && envelope.equals(other);
    }

    boolean isDone() {
        return allStarted && inFlight.isEmpty();
    }

    void startPieces(Link link) {
        if (ahead != null && !ahead.allStarted) {
            return;
        }
        ahead = null;
        while (!allStarted && inFlight.size() < WINDOW) {
            long bytes = Math.min(link.pieceBytes(), data.byteSize() - offset);
            MemorySegment piece = data.asSlice(offset, bytes);
            Link.Transfer transfer = envelope.outgoing()
                    ? link.send(piece, envelope.peer(), envelope.tag())
                    : link.receive(piece, envelope.peer(), envelope.tag());
            inFlight.add(new Piece(transfer, bytes));
            offset += bytes;
            allStarted = bytes < link.pieceBytes();
        }
    }

    /** Whether the oldest piece has just ended. */
    boolean pollPiece() {
        Piece oldest = inFlight.peek();
        long moved = oldest == null ? Link.Transfer.PENDING : oldest.transfer().poll();
        if (moved == Link.Transfer.PENDING) {
            return false;
        }
        if (inFlight.remove().bytes() != moved && !envelope.outgoing()) {
            throw new IllegalStateException("expected " + data.byteSize() + " bytes from rank " + envelope.peer()
                    + " with tag " + envelope.tag() + ", but the message has another length");
        }
        return true;
    }
}
