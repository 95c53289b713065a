package gradus.mpi.internal.ep;

import gradus.core.ep.Arrivals;
import gradus.core.ep.Plan;
import gradus.core.ep.RowFormat;
import gradus.core.ep.Rows;
import java.lang.foreign.MemorySegment;

/**
 * Whatever packs, casts and sums a rank's rows: a core, or a GPU. It reaches rows in its own memory, and rows in host
 * memory that it has {@link #adopt adopted}. MPI reaches only host memory. Every call has ended when it returns.
 */
public abstract class RowProcessor implements AutoCloseable {
    /** No {@link #messageBytes} is more, so that a layer can be sized before any processor exists. */
    protected static final long LONGEST_MESSAGE_BYTES = 8 << 20;

    protected final int hidden;

    protected RowProcessor(int hidden) {
        this.hidden = hidden;
    }

    /** The most to pack for each of so many peers before sending it. */
    public abstract long messageBytes(int peers);

    /** Memory of its own. A core's is the host's. */
    public MemorySegment own(long bytes) {
        return staging(bytes);
    }

    /** Host memory, which both it and MPI reach. */
    public abstract MemorySegment staging(long bytes);

    /** Room in its own memory for the same rows, which is these very rows if they lie there already. */
    public Rows twin(Rows rows) {
        return rows;
    }

    /** Copies rows of one pitch between its own memory and any host memory. */
    public void copy(Rows from, Rows to) {
        to.memory().copyFrom(from.memory());
    }

    public abstract void cast(Rows from, Rows to);

    /** Row i of {@code to} becomes row {@code rows[i]} of {@code from}. */
    public abstract void gather(Rows from, int[] rows, Rows to);

    public abstract void runExperts(Arrivals received, Rows results);

    /** Each token's row of {@code to} becomes the weighted sum of its trips' rows of {@code from}. */
    public abstract void sum(Rows from, Plan plan, Rows to);

    /** Writes the rows' LogFMT messages back to back, and returns their lengths. */
    public abstract int[] encode(Rows from, MemorySegment messages);

    /** Row i's message begins at {@code starts[i]}, and ends where the next begins. */
    public abstract void decode(MemorySegment messages, long[] starts, Rows to);

    /** A mapped file that it must reach from now on. */
    public void adopt(MemorySegment mapped) {}

    @Override
    public void close() {}

    public final Rows allocate(int count, RowFormat format) {
        long pitch = format.pitch(hidden);
        return new Rows(own(count * pitch), count, hidden, format, pitch);
    }

    public final Rows staging(int count, RowFormat format) {
        long pitch = format.pitch(hidden);
        return new Rows(staging(count * pitch), count, hidden, format, pitch);
    }

    /** Where each of some messages begins when they lie back to back, and then where the last ends. */
    protected static long[] starts(int[] lengths) {
        long[] starts = new long[lengths.length + 1];
        for (int row = 0; row < lengths.length; row++) {
            starts[row + 1] = starts[row] + lengths[row];
        }
        return starts;
    }
}
