package gradus.ranks.comm;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;

/**
 * Off-heap stand-ins for arrays, which the garbage collector may move while MPI holds their address. They are kept for
 * reuse, since touching fresh pages costs more than the copy.
 */
final class Staging {
    private final Map<Long, Deque<MemorySegment>> spareBySize = new HashMap<>();

    /** A buffer of at least this many bytes. */
    synchronized MemorySegment take(long bytes) {
        long size = Long.highestOneBit(Math.max(bytes, Long.BYTES) * 2 - 1);
        Deque<MemorySegment> spare = spare(size);
        return spare.isEmpty() ? Arena.global().allocate(size, Long.BYTES) : spare.pop();
    }

    synchronized void giveBack(MemorySegment buffer) {
        spare(buffer.byteSize()).push(buffer);
    }

    private Deque<MemorySegment> spare(long size) {
        return spareBySize.computeIfAbsent(size, _ -> new ArrayDeque<>());
    }
}
