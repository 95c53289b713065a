package gradus.ranks.internal;

import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Ranks as threads of one JVM. A send meets its receive, and whichever polls first copies from buffer to buffer. Nothing
 * is buffered, so a program that relies on buffering deadlocks here, where that is easy to find.
 *
 * @param unmatched on each route, the transfers that only one end has started
 */
public record ThreadLink(int rank, Map<Route, Queue<Rendezvous>> unmatched) implements Link {
    record Route(int from, int to, int tag) {}

    /** One link for each rank of a new group. */
    public static List<ThreadLink> group(int size) {
        Map<Route, Queue<Rendezvous>> unmatched = new ConcurrentHashMap<>();
        return IntStream.range(0, size)
                .mapToObj(rank -> new ThreadLink(rank, unmatched))
                .toList();
    }

    @Override
    public Transfer send(MemorySegment data, int to, int tag) {
        Rendezvous rendezvous = meet(new Route(rank, to, tag), true);
        rendezvous.source = data;
        return rendezvous;
    }

    @Override
    public Transfer receive(MemorySegment data, int from, int tag) {
        Rendezvous rendezvous = meet(new Route(from, rank, tag), false);
        rendezvous.target = data;
        return rendezvous;
    }

    private Rendezvous meet(Route route, boolean asSender) {
        Queue<Rendezvous> queue = unmatched.computeIfAbsent(route, _ -> new ArrayDeque<>());
        synchronized (queue) {
            Rendezvous oldest = queue.peek();
            if (oldest != null && oldest.senderCameFirst != asSender) {
                return queue.remove();
            }
            Rendezvous rendezvous = new Rendezvous(asSender);
            queue.add(rendezvous);
            return rendezvous;
        }
    }

    static final class Rendezvous implements Transfer {
        private final boolean senderCameFirst;
        private final AtomicBoolean claimed = new AtomicBoolean();
        private volatile @Nullable MemorySegment source;
        private volatile @Nullable MemorySegment target;

        /** Written after the copy: whoever sees it also sees the data. */
        private volatile long sent = PENDING;

        Rendezvous(boolean senderCameFirst) {
            this.senderCameFirst = senderCameFirst;
        }

        @Override
        public long poll() {
            MemorySegment from = source;
            MemorySegment to = target;
            if (from != null && to != null && !claimed.get() && claimed.compareAndSet(false, true)) {
                MemorySegment.copy(from, 0, to, 0, Math.min(from.byteSize(), to.byteSize()));
                sent = from.byteSize();
            }
            return sent;
        }
    }
}
