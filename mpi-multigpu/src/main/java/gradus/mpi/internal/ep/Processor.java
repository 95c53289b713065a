package gradus.mpi.internal.ep;

import gradus.core.ep.Arrivals;
import gradus.core.ep.RowFormat;
import gradus.core.ep.Rows;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/**
 * Whatever packs, casts and sums a rank's rows: a core, or a GPU. It reaches rows in its own memory, and rows in host
 * memory that it has {@link #adopt adopted}. MPI reaches only host memory. Every call has ended when it returns.
 */
public abstract class Processor implements AutoCloseable {
    private static final int PAGE_BYTES = 4096;

    protected final int hidden;
    protected final Arena arena;

    protected Processor(int hidden, Arena arena) {
        this.hidden = hidden;
        this.arena = arena;
    }

    /** The most to pack for one peer before sending it. */
    protected abstract long messageBytes();

    /** Rows in its own memory. */
    protected abstract Rows allocate(int count, RowFormat format);

    /** Room in its own memory for the same rows, which is these very rows if they lie there already. */
    protected abstract Rows twin(Rows rows);

    /** Copies rows of one pitch between its own memory and any host memory. */
    protected abstract void copy(Rows from, Rows to);

    protected abstract void cast(Rows from, Rows to);

    /** Row i of {@code to} becomes row {@code rows[i]} of {@code from}. */
    protected abstract void gather(Rows from, int[] rows, Rows to);

    protected abstract void runExperts(Arrivals received, Rows results);

    /** Row i of {@code to} becomes the sum of its terms, which are rows of {@code from}. */
    protected abstract void sum(Rows from, Terms terms, Rows to);

    /** Writes the rows' LogFMT messages back to back, and returns their lengths. */
    protected abstract int[] encode(Rows from, MemorySegment messages);

    /** Row i's message begins at {@code starts[i]}, and ends where the next begins. */
    protected abstract void decode(MemorySegment messages, long[] starts, Rows to);

    /** Whole pages of host memory that it must reach from now on. */
    protected void adopt(MemorySegment pages) {}

    /** What it is, in a few words; empty for a core. */
    protected String device() {
        return "";
    }

    @Override
    public void close() {}

    /** Memory that both this processor and MPI reach. */
    public final MemorySegment staging(long bytes) {
        MemorySegment pages = arena.allocate(wholePages(bytes), PAGE_BYTES);
        adopt(pages);
        return pages;
    }

    public final Rows staging(int count, RowFormat format) {
        long pitch = format.pitch(hidden);
        return new Rows(staging(count * pitch), count, hidden, format, pitch);
    }

    static long wholePages(long bytes) {
        return Math.ceilDiv(Math.max(bytes, 1), PAGE_BYTES) * PAGE_BYTES;
    }
}
