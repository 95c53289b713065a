package gradus.epcomm;

import gradus.epcomm.Mover.Lines;
import gradus.platform.NativeLibrary;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Fills the lines of one inbox, with ordinary stores or with streaming ones. An ordinary store first reads its cache
 * line from memory, so every row crosses the bus twice. A streaming store goes straight to memory.
 *
 * <p>Java has no streaming store. The C library's {@code memcpy} uses them for runs of more than 16 KB, if the process
 * was started with {@link gradus.core.ep.StreamingStores}. A row is shorter than that, so consecutive rows are gathered
 * in a buffer that stays in the cache, and leave it in one {@code memcpy}. That call ends with a store fence, so a
 * later signal cannot overtake it.
 */
final class LineWriter {
    /**
     * The rows to read between two flushes, so that they and their gathered copy fit in L2. On 16 Xeon cores a dispatch
     * took 5.7 ms with this, 6.7 ms with half as much, and 13.4 ms with ordinary stores.
     */
    private static final long BLOCK_BYTES = 448 << 10;

    private final Lines inbox;
    private final @Nullable GrowingBuffer gathered;

    // Where the rows lie that belong in the pending lines, which are those from the first on.
    private final MemorySegment[] sources;
    private final long[] offsets;
    private int first;
    private int pending;

    /** With a buffer to gather in, which writers of one thread may share, it streams. */
    LineWriter(Lines inbox, @Nullable GrowingBuffer gathered) {
        this.inbox = inbox;
        this.gathered = gathered;
        sources = new MemorySegment[gathered == null ? 0 : block(inbox.pitch())];
        offsets = new long[sources.length];
    }

    /** How many lines of this pitch make a block. */
    static int block(long pitch) {
        return (int) Math.max(1, BLOCK_BYTES / pitch);
    }

    /** The source must not change before {@link #flush}. */
    void put(int line, MemorySegment from, long offset) {
        if (gathered == null) {
            MemorySegment.copy(from, offset, inbox.memory(), inbox.at(line), inbox.bytes());
            return;
        }
        if (line != first + pending || pending == sources.length) {
            flush();
            first = line;
        }
        sources[pending] = from;
        offsets[pending++] = offset;
    }

    void flush() {
        if (gathered == null || pending == 0) {
            return;
        }
        long bytes = inbox.at(pending - 1) + inbox.bytes();
        MemorySegment run = gathered.atLeast(inbox.at(sources.length)),
                target = inbox.memory().asSlice(inbox.at(first), bytes);
        for (int line = 0; line < pending; line++) {
            MemorySegment.copy(sources[line], offsets[line], run, inbox.at(line), inbox.bytes());
        }
        first += pending;
        pending = 0;
        NativeLibrary.memcpy(target, run, bytes);
    }
}
