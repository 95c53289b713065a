package gradus.simd.gemm;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Native memory that starts on a cache line, and may hold anything. The garbage collector frees it, but sees no reason
 * to run for its sake, so a loop of short jobs would pile it up. They reuse each other's buffers instead.
 */
final class AlignedBuffer implements AutoCloseable {
    private static final int CACHE_LINE = 64;
    private static final long MAX_SPARE_BYTES = 36 << 20;
    private static final int MAX_SPARES = 128;

    private static final Deque<MemorySegment> SPARES = new ArrayDeque<>();
    private static long spareBytes;

    private final MemorySegment memory;
    private boolean closed;

    AlignedBuffer(long bytes) {
        memory = take(bytes);
    }

    MemorySegment memory() {
        if (closed) {
            throw new IllegalStateException("The buffers are closed, and another product may be using them.");
        }
        return memory;
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            giveBack(memory);
        }
    }

    private static synchronized MemorySegment take(long bytes) {
        for (var spares = SPARES.iterator(); spares.hasNext(); ) {
            MemorySegment spare = spares.next();
            if (spare.byteSize() >= bytes && spare.byteSize() <= 2 * bytes) {
                spares.remove();
                spareBytes -= spare.byteSize();
                return spare;
            }
        }
        return Arena.ofAuto().allocate(bytes, CACHE_LINE);
    }

    private static synchronized void giveBack(MemorySegment buffer) {
        SPARES.addFirst(buffer);
        spareBytes += buffer.byteSize();
        while (spareBytes > MAX_SPARE_BYTES || SPARES.size() > MAX_SPARES) {
            spareBytes -= SPARES.removeLast().byteSize();
        }
    }
}
