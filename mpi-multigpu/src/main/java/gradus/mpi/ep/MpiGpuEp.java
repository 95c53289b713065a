package gradus.mpi.ep;

import static java.lang.foreign.MemorySegment.ofArray;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import gradus.core.Rung;
import gradus.core.Settings;
import gradus.core.Tier;
import gradus.core.ep.Arrivals;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpShape;
import gradus.core.ep.LogFmt;
import gradus.core.ep.Plan;
import gradus.core.ep.Routing;
import gradus.core.ep.Rows;
import gradus.core.ep.layer.EpRank;
import gradus.cuda.ep.device.BufferSizes;
import gradus.cuda.ep.device.BufferSizes.Peers;
import gradus.cuda.ep.device.KernelLauncher;
import gradus.cuda.experts.DeviceExperts;
import gradus.cuda.experts.DeviceExperts.Inbox;
import gradus.gpu.DeviceArena;
import gradus.gpu.Gpu;
import gradus.gpu.Struct;
import gradus.mpi.grid.Devices;
import gradus.mpi.internal.ep.GpuRowMemory;
import gradus.mpi.internal.ep.MpiVariant;
import gradus.ranks.comm.Comm;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The ranks of {@link MpiEp}, each with its tokens, experts and output on a GPU. The plans and the messages are the
 * same; only the processor differs. MPI moves host memory, so the kernels of messages.cu pack straight into pinned
 * buffers and sum straight out of them. The layout is worked out on the host, where MPI needs its counts.
 *
 * <p>Removes: the cores' share of the work. Packing, casts, experts and sums are all kernels.
 *
 * <p>Next bottleneck: the way through the host. A row crosses PCIe twice and is copied by MPI in between, and the rank
 * waits for its GPU before each send. DeepEP's kernels drive the network card themselves.
 *
 * <p>{@code ./gradus bench ep --variants mpi,mpi-gpu --hidden 7168}
 */
public final class MpiGpuEp extends MpiVariant {

    @Override
    public Rung rung() {
        return new Rung("mpi-gpu", Tier.MPI_GPU, 10, "kernels pack and sum; MPI moves pinned memory");
    }

    @Override
    public Optional<String> obstacle(Settings settings) {
        return Devices.obstacle(settings).or(() -> super.obstacle(settings));
    }

    @Override
    protected EpRank rank(Comm world, EpShape shape, EpOptions options, Settings settings, Arena arena) {
        Gpu gpu = Devices.ofRank(world.localRank(), settings);
        BufferSizes sizes = BufferSizes.of(shape, options, Peers.BY_MESSAGES);
        sizes.requireCountable();
        return MpiEp.rank(new Kernels(gpu, world.rank(), sizes, settings), world, shape, options, arena);
    }

    @Override
    protected String device(Comm world, Settings settings) {
        Gpu gpu = Devices.ofRank(world.localRank(), settings);
        return gpu.name() + " (" + gpu + ")";
    }

    private static final class Kernels extends GpuRowMemory {
        /** The least of a row that a warp takes. A grid that is too large only has idle warps. */
        private static final int WARP_BYTES = 512;

        private final int rank;
        private final BufferSizes sizes;
        private final KernelLauncher launcher;
        private @Nullable Experts experts;

        // Room for LogFMT messages on the GPU, and for their lengths on the host.
        private MemorySegment slots = MemorySegment.NULL;
        private MemorySegment lengths = MemorySegment.NULL;

        private record Experts(Inbox inbox, Runnable launch) {}

        Kernels(Gpu gpu, int rank, BufferSizes sizes, Settings settings) {
            OptionalInt multiprocessors = KernelLauncher.limitOn(gpu, settings);
            super(new DeviceArena(gpu, settings.timeout()), sizes.shape().hidden());
            this.rank = rank;
            this.sizes = sizes;
            launcher = new KernelLauncher(arena, settings, multiprocessors);
        }

        /** Each chunk costs a wait for the GPU, so the fewer the better. */
        @Override
        public long messageBytes(int peers) {
            return LONGEST_MESSAGE_BYTES;
        }

        @Override
        public void cast(Rows from, Rows to) {
            run("cast_rows", warps(to), struct(from), struct(to));
        }

        @Override
        public void gather(Rows from, int[] rows, Rows to) {
            run("gather_rows", warps(to), struct(from), upload(ofArray(rows)), struct(to));
        }

        @Override
        public void sum(Rows from, Plan plan, Rows to) {
            int[] firstTrips =
                    IntStream.rangeClosed(0, plan.tokens()).map(plan::firstTrip).toArray();
            long first = upload(ofArray(firstTrips)), rows = upload(ofArray(plan.rows()));
            long weights = upload(ofArray(plan.weights()));
            run("sum_rows", warps(to), struct(from), first, rows, weights, struct(to));
        }

        @Override
        public void runExperts(Arrivals received, Rows results) {
            Routing routing = received.routing();
            if (experts == null) { // The rows are in the same place every time.
                long slotCount = (long) sizes.shape().maxRows() * routing.topK();
                long labels = own(2 * slotCount * Integer.BYTES).address();
                long count = own(Integer.BYTES).address(), rows = addressOf(received.rows());
                Inbox inbox = new Inbox(rows, labels, count, 0, addressOf(results));
                experts = new Experts(inbox, DeviceExperts.prepare(arena, sizes, rank, inbox, launcher.settings()));
            }
            int[] ids = routing.experts(), labels = new int[2 * ids.length];
            float[] weights = routing.weights();
            Arrays.setAll(labels, i -> i % 2 == 0 ? ids[i / 2] : Float.floatToRawIntBits(weights[i / 2]));
            if (results.count() > 0) {
                arena.stream().copy(upload(ofArray(labels)), experts.inbox.labels(), 4L * labels.length);
                arena.stream().fill(experts.inbox.rowCounts(), results.count(), 1);
                experts.launch.run();
                await("in the experts");
            }
        }

        @Override
        public int[] encode(Rows from, MemorySegment messages) {
            int count = from.count();
            long slotBytes = Math.ceilDiv(LogFmt.maxBytes(hidden), 4) * 4;
            slots = atLeast(slots, count * slotBytes, this::own);
            lengths = atLeast(lengths, 4L * count, this::staging);
            run("encode_rows", count, struct(from), slots.address(), slotBytes, lengths.address());
            int[] bytes = lengths.asSlice(0, 4L * count).toArray(JAVA_INT);
            long starts = upload(ofArray(starts(bytes)));
            run("pack_messages", count, slots.address(), slotBytes, messages.address(), starts, count);
            return bytes;
        }

        /** Decoding reads each header many times, so the messages go to the GPU first. */
        @Override
        public void decode(MemorySegment messages, long[] starts, Rows to) {
            if (to.count() > 0) {
                slots = atLeast(slots, starts[to.count()], this::own);
                arena.stream().copy(messages.address(), slots.address(), starts[to.count()]);
                run("decode_rows", warps(to), slots.address(), upload(ofArray(starts)), struct(to));
            }
        }

        @SuppressWarnings("EnumOrdinal") // The kernels number the formats alike.
        private Struct struct(Rows rows) {
            long[] place = {addressOf(rows), rows.pitch()};
            return new Struct(place, rows.count(), hidden, rows.format().ordinal());
        }

        private long warps(Rows rows) {
            return rows.count() * Math.ceilDiv(rows.pitch(), WARP_BYTES);
        }

        private void run(String kernel, long warps, Object... arguments) {
            if (warps > 0) {
                launcher.warps("ep/messages.cu:" + kernel, warps, arguments).run();
            }
            await("in " + kernel);
        }

        private static MemorySegment atLeast(MemorySegment old, long bytes, LongFunction<MemorySegment> allocate) {
            return bytes <= old.byteSize() ? old : allocate.apply(Math.max(bytes, 2 * old.byteSize()));
        }
    }
}
