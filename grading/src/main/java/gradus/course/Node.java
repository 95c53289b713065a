package gradus.course;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.IntStream;

/** Ranks that share a ring for each pair. They spin, so a deadlock is a spell in which all poll and none gets further. */
public final class Node extends Ranks {
    /** What a slot holds before its first message. On a strict node it also shows between messages. */
    public static final float STALE = Float.intBitsToFloat(0x7fc057a1);

    private static final int QUIET_MILLIS = 300;

    /** A rank is waiting once it has idled or polled this often, however little of a core it gets. */
    private static final int MANY_IDLES = 100, MANY_POLLS = 1_000_000;

    /** Keeps the ranks' counts on separate cache lines. */
    private static final int STRIDE = 16;

    private final int capacity, slotFloats;
    private final Ring[][] rings;
    private final AtomicLongArray idles;

    // The watch's own: how things stood when a ring last moved.
    private long progress = -1;
    private int quietMillis;
    private final long[] idlesThen;

    /** A strict node is slower, and makes a race fail every time. */
    public Node(Exchange.Layer layer, int capacity, boolean strict) {
        super(layer.ranks());
        this.capacity = capacity;
        slotFloats = layer.slotFloats();
        rings = new Ring[size()][size()];
        for (Ring[] ofSender : rings) {
            Arrays.setAll(ofSender, _ -> new Ring(capacity, slotFloats, strict));
        }
        idles = new AtomicLongArray(size() * STRIDE);
        idlesThen = new long[size()];
    }

    public SharedMemory memory(int rank) {
        return new Memory(this, rank, capacity, slotFloats);
    }

    private record Memory(Node node, int rank, int capacity, int slotFloats) implements SharedMemory {
        @Override
        public Outgoing to(int receiver) {
            return node.rings[rank][receiver].outgoing;
        }

        @Override
        public Incoming from(int sender) {
            return node.rings[sender][rank].incoming;
        }

        @Override
        @SuppressWarnings("ThreadPriorityCheck") // Only speed depends on what the yield does.
        public void idle() {
            if (Thread.currentThread().isInterrupted()) {
                throw new Failure("Another rank has failed.");
            }
            node.idles.incrementAndGet(rank * STRIDE);
            Thread.yield();
        }
    }

    @Override
    void returned(int rank) {
        Arrays.stream(rings[rank]).forEach(Ring::requireUntouched);
    }

    @Override
    Optional<String> deadlock() {
        List<Ring> all = Arrays.stream(rings).flatMap(Arrays::stream).toList();
        long now = all.stream().mapToLong(Ring::progress).sum();
        quietMillis = now == progress ? quietMillis + WATCH_MILLIS : 0;
        progress = now;
        if (quietMillis <= WATCH_MILLIS) {
            Arrays.setAll(idlesThen, rank -> idles.get(rank * STRIDE));
            all.forEach(Ring::mark);
        }
        var unfinished = unfinished();
        if (quietMillis < QUIET_MILLIS
                || unfinished.isEmpty()
                || !unfinished.stream().allMatch(this::isWaiting)) {
            return Optional.empty();
        }
        String cause = unfinished.stream().anyMatch(this::waitsForRoom)
                ? "A ring is full, and its receiver is not emptying it. Send and receive in one loop, and publish the head."
                : "A rank waits for a message that does not come. Is each tail published, and do both ends expect the"
                        + " same count?";
        return Optional.of(report(cause, this::waits));
    }

    private boolean isWaiting(int rank) {
        long polls = IntStream.range(0, size())
                .mapToLong(peer -> rings[rank][peer].headPolls() + rings[peer][rank].tailPolls())
                .sum();
        return polls >= MANY_POLLS || idles.get(rank * STRIDE) - idlesThen[rank] >= MANY_IDLES;
    }

    private boolean waitsForRoom(int rank) {
        return Arrays.stream(rings[rank]).anyMatch(ring -> ring.headPolls() > 0 && ring.isFull());
    }

    private String waits(int rank) {
        StringBuilder lines = new StringBuilder();
        for (int peer = 0; peer < size(); peer++) {
            if (rings[rank][peer].headPolls() > 0) {
                lines.append("\n  for room in the ring to rank " + peer + " (" + rings[rank][peer] + ")");
            }
            if (rings[peer][rank].tailPolls() > 0) {
                lines.append("\n  for a message from rank " + peer + " (" + rings[peer][rank] + ")");
            }
        }
        return lines.toString();
    }
}
