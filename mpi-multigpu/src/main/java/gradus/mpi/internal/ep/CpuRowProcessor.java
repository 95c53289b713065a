package gradus.mpi.internal.ep;

import static gradus.core.Memory.PAGE_BYTES;

import gradus.core.ep.Arrivals;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpShape;
import gradus.core.ep.LogFmt;
import gradus.core.ep.Plan;
import gradus.core.ep.RowKernels;
import gradus.core.ep.RowSum;
import gradus.core.ep.Rows;
import gradus.core.ep.layer.Experts;
import gradus.simd.SimdPacked;
import gradus.simd.ep.RowWarmUp;
import gradus.simd.ep.VectorRowKernels;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Packs, casts and sums a rank's rows on a core. Its own memory is the host's, so nothing is staged twice. */
public final class CpuRowProcessor extends RowProcessor {
    /**
     * A round's messages together should stay in the cache. Two Zen 3 ranks dispatched in 21 ms with messages of 1
     * MiB, and in 29 ms with 4 MiB; eight Xeon ranks in 47 ms with 128 KiB, and in 56 ms with 1 MiB.
     */
    private static final long ROUND_BYTES = 1 << 20;

    private static final long SHORTEST_MESSAGE_BYTES = 128 << 10;

    private final int rank;
    private final Arena arena;
    private final RowKernels kernels = new VectorRowKernels();
    private final RowSum sum = kernels.newSum(hidden);
    private final LogFmt logFmt = kernels.newLogFmt(hidden);
    private final Experts experts;

    public CpuRowProcessor(int rank, EpShape shape, EpOptions options, Arena arena) {
        super(shape.hidden());
        RowWarmUp.before(shape, options);
        this.arena = arena;
        this.rank = rank;
        experts = new Experts(shape, options, kernels, new SimdPacked(), arena);
    }

    @Override
    public long messageBytes(int peers) {
        return Math.max(SHORTEST_MESSAGE_BYTES, ROUND_BYTES / peers);
    }

    @Override
    public MemorySegment staging(long bytes) {
        return arena.allocate(bytes, PAGE_BYTES);
    }

    @Override
    public void cast(Rows from, Rows to) {
        kernels.cast(from, to);
    }

    @Override
    public void gather(Rows from, int[] rows, Rows to) {
        for (int row = 0; row < to.count(); row++) {
            kernels.cast(from, rows[row], to, row);
        }
    }

    @Override
    public void runExperts(Arrivals received, Rows results) {
        experts.run(rank, received, 0, results.count(), results);
    }

    @Override
    public void sum(Rows from, Plan plan, Rows to) {
        for (int row = 0; row < to.count(); row++) {
            for (int trip = plan.firstTrip(row); trip < plan.firstTrip(row + 1); trip++) {
                sum.add(from, plan.row(trip), plan.weight(trip));
            }
            sum.writeTo(to, row);
        }
    }

    @Override
    public int[] encode(Rows from, MemorySegment messages) {
        int[] lengths = new int[from.count()];
        long start = 0;
        for (int row = 0; row < lengths.length; start += lengths[row++]) {
            lengths[row] = (int) logFmt.encode(from, row, messages, start);
        }
        return lengths;
    }

    @Override
    public void decode(MemorySegment messages, long[] starts, Rows to) {
        for (int row = 0; row < to.count(); row++) {
            logFmt.decode(messages, starts[row], to, row);
        }
    }
}
