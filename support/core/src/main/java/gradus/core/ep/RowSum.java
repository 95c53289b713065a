package gradus.core.ep;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/**
 * A weighted sum of BF16 rows. It starts from +0, takes one float32 fused multiply-add for each term in the order
 * given, and rounds once. Terms are only noted until {@link #writeTo} reads them, so they must not change before
 * then. The output may be one of them.
 */
public class RowSum {
    protected final int hidden;
    protected MemorySegment[] memories = new MemorySegment[8];
    protected long[] offsets = new long[8];
    protected float[] weights = new float[8];
    protected int terms;
    private final float[] sums;

    protected RowSum(int hidden) {
        this.hidden = hidden;
        sums = new float[hidden];
    }

    public final RowSum add(Rows rows, int row, float weight) {
        rows.requireBf16("A term of a sum", hidden);
        return add(rows.memory(), rows.offset(row), weight);
    }

    /** Adds the BF16 row that begins at this offset. */
    public final RowSum add(MemorySegment memory, long offset, float weight) {
        if (terms == memories.length) {
            memories = Arrays.copyOf(memories, 2 * terms);
            offsets = Arrays.copyOf(offsets, 2 * terms);
            weights = Arrays.copyOf(weights, 2 * terms);
        }
        memories[terms] = memory;
        offsets[terms] = offset;
        weights[terms++] = weight;
        return this;
    }

    /** Writes the sum, which is zeros if there are no terms, and starts a new one. */
    public final void writeTo(Rows out, int row) {
        try {
            out.requireBf16("The output of a sum", hidden);
            sumFrom(0, out.memory(), out.offset(row));
        } finally {
            terms = 0;
        }
    }

    /** Sums the channels from {@code first} on, into the row that begins at {@code offset}. */
    protected void sumFrom(int first, MemorySegment out, long offset) {
        Arrays.fill(sums, first, hidden, 0);
        for (int term = 0; term < terms; term++) {
            for (int i = first; i < hidden; i++) {
                sums[i] = Math.fma(weights[term], Bf16.read(memories[term], offsets[term], i), sums[i]);
            }
        }
        for (int i = first; i < hidden; i++) {
            Bf16.write(out, offset, i, sums[i]);
        }
    }
}
