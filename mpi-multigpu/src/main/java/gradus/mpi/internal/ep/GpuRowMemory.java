package gradus.mpi.internal.ep;

import gradus.core.ep.Rows;
import gradus.gpu.DeviceArena;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** All the memory that one rank's kernels reach: on its GPU, pinned on the host, and shared with its node. */
public abstract class GpuRowMemory extends RowProcessor {
    private static final int ALIGNMENT = 64;

    /** Host memory that was not pinned from the start, and so may have another address on the GPU. */
    private record Mapping(MemorySegment pages, long address) {}

    protected final DeviceArena arena;
    private final List<Mapping> mappings = new ArrayList<>();

    /** Closing it cuts off a peer thread that still copies a message, before the pinned memory is freed. */
    @SuppressWarnings("MustBeClosedChecker") // This object owns the arena.
    private final Arena lease = Arena.ofShared();

    // Room for one call's index arrays and the like, on both sides.
    private MemorySegment hostScratch = MemorySegment.NULL;
    private long deviceScratch;
    private long scratchUsed;

    /** Takes over the arena. */
    protected GpuRowMemory(DeviceArena arena, int hidden) {
        super(hidden);
        this.arena = arena;
    }

    /** Device memory as a segment whose arena is already closed, so that a read on the host throws and cannot crash. */
    @Override
    public MemorySegment own(long bytes) {
        long address = arena.allocate("A rank's rows", Math.max(1, bytes));
        try (Arena unreadable = Arena.ofConfined()) {
            return MemorySegment.ofAddress(address).reinterpret(bytes, unreadable, null);
        }
    }

    @Override
    public MemorySegment staging(long bytes) {
        return arena.pin(Math.max(1, bytes)).reinterpret(lease, null);
    }

    @Override
    public void adopt(MemorySegment mapped) {
        mappings.add(new Mapping(mapped, arena.gpu().bind().register(arena, mapped)));
    }

    @Override
    public Rows twin(Rows rows) {
        boolean onHost = rows.memory().scope().isAlive();
        return onHost ? allocate(rows.count(), rows.format()) : rows;
    }

    @Override
    public void copy(Rows from, Rows to) {
        MemorySegment source = from.memory();
        arena.stream().copy(source.address(), to.memory().address(), source.byteSize());
        await("copying rows");
    }

    @Override
    public void close() {
        lease.close();
        arena.close();
    }

    /** Where a kernel finds these rows. */
    protected final long addressOf(Rows rows) {
        for (Mapping mapping : mappings) {
            long offset = rows.memory().address() - mapping.pages.address();
            if (offset >= 0 && offset < mapping.pages.byteSize()) {
                return mapping.address + offset;
            }
        }
        return rows.memory().address();
    }

    /** Queues a copy of a small array to the device, and returns its address. It lasts until {@link #await}. */
    protected final long upload(MemorySegment array) {
        long bytes = array.byteSize();
        if (scratchUsed + bytes > hostScratch.byteSize()) {
            // The old scratch stays until the end, since this call may be using it. Doubling bounds the waste.
            hostScratch = staging(2 * (hostScratch.byteSize() + bytes) + ALIGNMENT);
            deviceScratch = own(hostScratch.byteSize()).address();
            scratchUsed = 0;
        }
        long offset = scratchUsed;
        if (bytes > 0) {
            arena.stream().upload(hostScratch.asSlice(offset, bytes).copyFrom(array), deviceScratch + offset);
        }
        scratchUsed += Math.ceilDiv(bytes, ALIGNMENT) * ALIGNMENT;
        return deviceScratch + offset;
    }

    protected final void await(String activity) {
        arena.await(activity);
        scratchUsed = 0;
    }
}
