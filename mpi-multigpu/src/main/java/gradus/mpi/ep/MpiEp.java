package gradus.mpi.ep;

import gradus.core.Rung;
import gradus.core.Settings;
import gradus.core.Tier;
import gradus.core.VectorModule;
import gradus.core.ep.Arrivals;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpShape;
import gradus.core.ep.LogFmt;
import gradus.core.ep.RowKernels;
import gradus.core.ep.RowSum;
import gradus.core.ep.Rows;
import gradus.core.ep.layer.Experts;
import gradus.mpi.internal.ep.MpiLayer;
import gradus.mpi.internal.ep.MpiVariant;
import gradus.mpi.internal.ep.Processor;
import gradus.mpi.internal.ep.RankWork;
import gradus.mpi.internal.ep.Terms;
import gradus.ranks.comm.Communicator;
import gradus.simd.SimdPacked;
import gradus.simd.ep.RowWarmUp;
import gradus.simd.ep.VectorRowKernels;
import gradus.simd.gemm.Jit;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Optional;

/**
 * Ranks share no memory any more, so a row cannot be written into its place: it is packed with the others for its rank,
 * and sent. Dispatch and combine each become an all-to-all. This file does the packing and the sums on a core, and
 * {@code gradus.mpi.internal.ep.Exchange} sends one chunk while it packs the next.
 *
 * <p>Removes: the one machine. The ranks may be on any hosts.
 *
 * <p>Next bottleneck: the network, which a token crosses once for each rank that wants it. {@code --ranks-per-node}
 * makes that once for each node; see {@code gradus.mpi.internal.ep.TwoHops}.
 *
 * <p>{@code ./gradus bench ep --variants processes,mpi --hidden 7168}
 */
public final class MpiEp extends MpiVariant {

    @Override
    public Rung rung() {
        return new Rung("mpi", Tier.MPI, 10, "pack each rank's rows, and send them");
    }

    @Override
    public Optional<String> obstacle(Settings settings) {
        return VectorModule.obstacle().or(() -> super.obstacle(settings));
    }

    @Override
    public Optional<String> warning() {
        return Jit.warning();
    }

    @Override
    protected RankWork work(Communicator world, EpShape shape, EpOptions options, Settings settings, Arena arena) {
        RowWarmUp.before(shape, options);
        return MpiLayer.on(new Core(world.rank(), shape, options, arena), world, shape, options, arena);
    }

    /** A core's own memory is the host's, so nothing is staged twice. */
    private static final class Core extends Processor {
        /**
         * A round's messages together should stay in the cache. Two Zen 3 ranks dispatched in 21 ms with messages of 1
         * MiB, and in 29 ms with 4 MiB; eight Xeon ranks in 47 ms with 128 KiB, and in 56 ms with 1 MiB.
         */
        private static final long ROUND_BYTES = 1 << 20;

        private static final long SHORTEST_MESSAGE_BYTES = 128 << 10;

        private static final int PAGE_BYTES = 4096;

        private final int rank;
        private final Arena arena;
        private final RowKernels kernels = new VectorRowKernels();
        private final RowSum sum = kernels.newSum(hidden);
        private final LogFmt logFmt = kernels.newLogFmt(hidden);
        private final Experts experts;

        Core(int rank, EpShape shape, EpOptions options, Arena arena) {
            super(shape.hidden());
            this.arena = arena;
            this.rank = rank;
            experts = new Experts(shape, options, kernels, new SimdPacked(), arena);
        }

        @Override
        protected long messageBytes(int peers) {
            return Math.max(SHORTEST_MESSAGE_BYTES, ROUND_BYTES / peers);
        }

        @Override
        protected MemorySegment own(long bytes) {
            return staging(bytes);
        }

        @Override
        protected MemorySegment staging(long bytes) {
            return arena.allocate(bytes, PAGE_BYTES);
        }

        @Override
        protected Rows twin(Rows rows) {
            return rows;
        }

        @Override
        protected void copy(Rows from, Rows to) {
            to.memory().copyFrom(from.memory());
        }

        @Override
        protected void cast(Rows from, Rows to) {
            kernels.cast(from, to);
        }

        @Override
        protected void gather(Rows from, int[] rows, Rows to) {
            for (int row = 0; row < to.count(); row++) {
                kernels.cast(from, rows[row], to, row);
            }
        }

        @Override
        protected void runExperts(Arrivals received, Rows results) {
            experts.run(rank, received, 0, results.count(), results);
        }

        @Override
        protected void sum(Rows from, Terms terms, Rows to) {
            for (int row = 0; row < to.count(); row++) {
                for (int term = terms.first()[row]; term < terms.first()[row + 1]; term++) {
                    sum.add(from, terms.rows()[term], terms.weights()[term]);
                }
                sum.writeTo(to, row);
            }
        }

        @Override
        protected int[] encode(Rows from, MemorySegment messages) {
            int[] lengths = new int[from.count()];
            long start = 0;
            for (int row = 0; row < lengths.length; start += lengths[row++]) {
                lengths[row] = (int) logFmt.encode(from, row, messages, start);
            }
            return lengths;
        }

        @Override
        protected void decode(MemorySegment messages, long[] starts, Rows to) {
            for (int row = 0; row < to.count(); row++) {
                logFmt.decode(messages, starts[row], to, row);
            }
        }
    }
}
