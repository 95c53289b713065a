package gradus.ranks.comm;

import gradus.core.matmul.TwoSmallest;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;

/**
 * Operations that every rank of a communicator calls, written once over sends and receives. Any two ranks must start
 * the collectives that they share in the same order. An {@code IntFunction} gives the buffer for each rank, so parts
 * may have any lengths, zero included.
 */
public final class Collectives {
    private static final MemorySegment NOTHING = MemorySegment.ofArray(new byte[0]);

    private Collectives() {}

    /** After round i a rank has heard, at first or second hand, from the 2^i ranks before it. */
    public static void barrier(Comm group) {
        for (int step = 1; step < group.size(); step *= 2) {
            Request heard = group.startCollectiveReceive(NOTHING, Math.floorMod(group.rank() - step, group.size()));
            group.startCollectiveSend(NOTHING, (group.rank() + step) % group.size())
                    .await();
            heard.await();
        }
    }

    /** Down a binomial tree: the ranks that hold the data double in each round. */
    public static void broadcast(Comm group, MemorySegment data, int root) {
        int size = group.size();
        int distance = Math.floorMod(group.rank() - root, size);
        for (int holders = 1; holders < size; holders *= 2) {
            if (distance < holders && distance + holders < size) {
                group.startCollectiveSend(data, (group.rank() + holders) % size).await();
            } else if (distance >= holders && distance < 2 * holders) {
                group.startCollectiveReceive(data, Math.floorMod(group.rank() - holders, size))
                        .await();
            }
        }
    }

    /**
     * A broadcast to overlap with arithmetic. The root sends to each rank itself, since a rank that is computing would
     * be slow to pass the data on. The root may read the data meanwhile.
     */
    public static Request startBroadcast(Comm group, MemorySegment data, int root) {
        return group.rank() == root
                ? withOthers(group, to -> group.startCollectiveSend(data, to))
                : group.startCollectiveReceive(data, root);
    }

    /** The root gets each rank's {@code mine} in that rank's part. Only the root calls {@code parts}. */
    public static void gather(Comm group, MemorySegment mine, IntFunction<MemorySegment> parts, int root) {
        if (group.rank() != root) {
            group.startCollectiveSend(mine, root).await();
            return;
        }
        Request received = withOthers(group, from -> group.startCollectiveReceive(parts.apply(from), from));
        copy(mine, parts.apply(root));
        received.await();
    }

    /** Every rank's values, in rank order, on every rank. Each gives the same number of them. */
    public static long[] allGather(Comm group, long... mine) {
        long[] all = new long[mine.length * group.size()];
        MemorySegment whole = MemorySegment.ofArray(all);
        long bytes = (long) mine.length * Long.BYTES;
        gather(group, MemorySegment.ofArray(mine), rank -> whole.asSlice(rank * bytes, bytes), 0);
        broadcast(group, whole, 0);
        return all;
    }

    /** Reduces each rank's two smallest cells to those of all ranks, on every rank. They must be indexed in the whole C. */
    public static TwoSmallest allReduce(Comm group, TwoSmallest mine) {
        TwoSmallest merged = new TwoSmallest();
        for (long key : allGather(group, mine.firstKey(), mine.secondKey())) {
            merged.offerKey(key);
        }
        return merged;
    }

    /** MPI's all-to-all-v: this rank's {@code outgoing(r)} lands in rank r's {@code incoming} for this rank. */
    public static Request startAllToAll(
            Comm group, IntFunction<MemorySegment> outgoing, IntFunction<MemorySegment> incoming) {
        Request received = withOthers(group, from -> group.startCollectiveReceive(incoming.apply(from), from));
        Request sent = withOthers(group, to -> group.startCollectiveSend(outgoing.apply(to), to));
        copy(outgoing.apply(group.rank()), incoming.apply(group.rank()));
        return Request.all(List.of(received, sent));
    }

    /** MPI's all-to-all: gives each rank its equal share of these numbers, and returns their shares for this one. */
    public static int[] allToAll(Comm group, int[] numbers) {
        int[] theirs = new int[numbers.length];
        MemorySegment out = MemorySegment.ofArray(numbers), in = MemorySegment.ofArray(theirs);
        long bytes = out.byteSize() / group.size();
        startAllToAll(group, to -> out.asSlice(to * bytes, bytes), from -> in.asSlice(from * bytes, bytes))
                .await();
        return theirs;
    }

    /** Begins with the next rank, so that not everybody turns to rank 0 at once. */
    private static Request withOthers(Comm group, IntFunction<Request> start) {
        List<Request> requests = new ArrayList<>();
        for (int step = 1; step < group.size(); step++) {
            requests.add(start.apply((group.rank() + step) % group.size()));
        }
        return Request.all(requests);
    }

    private static void copy(MemorySegment from, MemorySegment to) {
        if (from.byteSize() != to.byteSize()) {
            throw new IllegalArgumentException(
                    "a rank's own part has " + from.byteSize() + " bytes, but its buffer has " + to.byteSize());
        }
        if (!from.equals(to)) {
            to.copyFrom(from);
        }
    }
}
