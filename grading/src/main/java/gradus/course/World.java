package gradus.course;

import java.lang.reflect.Array;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** {@code MPI_COMM_WORLD}, with threads for ranks. It knows who waits for whom, so it sees a deadlock at once. */
public final class World extends Ranks {

    /** A send or a receive. */
    private record End(boolean sends, int rank, int peer, Object buffer, int offset, int count) {
        String contents() {
            return buffer.getClass().getComponentType() + "[" + count + "]";
        }

        @Override
        public String toString() {
            return (sends ? "send " + contents() + " to" : "receive " + contents() + " from") + " rank " + peer;
        }
    }

    /** The end that came first, and then the one that matched it. */
    private static final class Message {
        final List<End> ends = new ArrayList<>();
        boolean delivered;

        boolean isMatched() {
            return ends.size() == 2;
        }
    }

    private final Map<List<Integer>, Deque<Message>> unmatched = new HashMap<>();
    private final Map<Integer, Message> awaited = new HashMap<>();

    public World(int size) {
        super(size);
    }

    public Communicator communicator(int rank) {
        return new Member(this, rank, size());
    }

    private record Member(World world, int rank, int size) implements Communicator {
        @Override
        public Request beginSend(Object buffer, int offset, int count, int destination) {
            return world.begin(new End(true, rank, destination, buffer, offset, count));
        }

        @Override
        public Request beginReceive(Object buffer, int offset, int count, int source) {
            return world.begin(new End(false, rank, source, buffer, offset, count));
        }
    }

    private synchronized Communicator.Request begin(End end) {
        if (!end.buffer.getClass().isArray()
                || !end.buffer.getClass().getComponentType().isPrimitive()) {
            throw broken("A buffer must be a flat array of a primitive type, such as a float[].");
        }
        if (end.peer < 0 || end.peer >= size()) {
            throw broken("There is no rank " + end.peer + ". In Java, (rank - 1) % size is negative for rank 0.");
        }
        Objects.checkFromIndexSize(end.offset, end.count, Array.getLength(end.buffer));
        List<Integer> route = end.sends ? List.of(end.rank, end.peer) : List.of(end.peer, end.rank);
        Deque<Message> queue = unmatched.computeIfAbsent(route, _ -> new ArrayDeque<>());
        boolean matches = !queue.isEmpty() && queue.getFirst().ends.getFirst().sends != end.sends;
        Message message = matches ? queue.removeFirst() : new Message();
        if (matches) {
            End other = message.ends.getFirst();
            if (!other.contents().equals(end.contents())) {
                throw broken("A send and its receive differ in type or count. Shares need not be equal.\nrank "
                        + other.rank + " wants to " + other + "\nrank " + end.rank + " wants to " + end);
            }
            notifyAll();
        } else {
            queue.addLast(message);
        }
        message.ends.add(end);
        return () -> complete(end.rank, message);
    }

    /** The data moves as late as MPI allows, which exposes a buffer that was used before its wait. */
    private synchronized void complete(int rank, Message message) {
        awaited.put(rank, message);
        try {
            while (!message.isMatched()) {
                wait();
            }
        } catch (InterruptedException e) {
            throw new Failure("Another rank has failed.", e);
        }
        if (!message.delivered) {
            List<End> ends = message.ends.getFirst().sends ? message.ends : message.ends.reversed();
            End from = ends.getFirst(), to = ends.getLast();
            System.arraycopy(from.buffer, from.offset, to.buffer, to.offset, from.count);
            message.delivered = true;
        }
    }

    @Override
    synchronized Optional<String> deadlock() {
        Map<Integer, End> stuck = new HashMap<>();
        awaited.forEach((rank, message) -> {
            if (!message.isMatched()) {
                stuck.put(rank, message.ends.getFirst());
            }
        });
        if (stuck.isEmpty() || !stuck.keySet().containsAll(unfinished())) {
            return Optional.empty();
        }
        String cause = stuck.size() < size()
                ? "A rank has returned while another still waits for it. Even a rank with no rows must take part."
                : stuck.values().stream().allMatch(End::sends)
                        ? "Every rank sends first, and a send waits for its receive. Begin the receive before it."
                        : "No send that has begun meets a receive that has begun.";
        return Optional.of(report(cause, rank -> "\n  to " + stuck.get(rank)));
    }
}
