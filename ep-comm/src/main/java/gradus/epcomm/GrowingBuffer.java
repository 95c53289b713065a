package gradus.epcomm;

import gradus.core.Memory;
import gradus.core.ep.RowFormat;
import gradus.core.ep.Rows;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * A rank's private memory for one purpose. It grows with headroom and never shrinks, so steady use allocates nothing.
 */
final class GrowingBuffer implements AutoCloseable {
    private @Nullable Arena arena;
    private MemorySegment memory = MemorySegment.NULL;

    /** At least this many bytes. Growing frees the old memory, and any view of it then throws when it is used. */
    @SuppressWarnings("MustBeClosedChecker") // The arena lives until close.
    MemorySegment atLeast(long bytes) {
        if (bytes > memory.byteSize()) {
            Memory.require(
                    "One rank's result", bytes, Memory.physical(), "this machine", "Send fewer tokens in a call.");
            close();
            arena = Arena.ofShared();
            // A copy's speed depends on where in their pages the two rows begin, so that is not left to malloc.
            memory = arena.allocate(bytes + bytes / 4, Memory.PAGE_BYTES);
        }
        return memory;
    }

    Rows rows(int count, int hidden, RowFormat format) {
        long pitch = format.pitch(hidden);
        return new Rows(atLeast(count * pitch), count, hidden, format, pitch);
    }

    @Override
    public void close() {
        if (arena != null) {
            arena.close();
            arena = null;
            memory = MemorySegment.NULL;
        }
    }
}
