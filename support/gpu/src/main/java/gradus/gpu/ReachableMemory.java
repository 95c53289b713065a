package gradus.gpu;

import gradus.core.ep.Rows;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** All the memory that one rank's kernels reach: on its GPU, pinned on the host, and shared with its node. */
public final class ReachableMemory implements AutoCloseable {
    private static final int ALIGNMENT = 64;

    /** Host memory that was not pinned from the start, and so may have another address on the GPU. */
    private record Mapping(MemorySegment pages, long address) {}

    private final DeviceArena workspace;
    private final List<Mapping> mappings = new ArrayList<>();

    /** Closing it cuts off a peer thread that still copies a message, before the pinned memory is freed. */
    @SuppressWarnings("MustBeClosedChecker") // This object owns the arena.
    private final Arena lease = Arena.ofShared();

    // Room for one call's index arrays and the like, on both sides.
    private MemorySegment hostScratch = MemorySegment.NULL;
    private long deviceScratch;
    private long scratchUsed;

    /** Takes over the workspace. */
    public ReachableMemory(DeviceArena workspace) {
        this.workspace = workspace;
    }

    /** Device memory as a segment whose arena is already closed, so that a read on the host throws and cannot crash. */
    public MemorySegment allocate(long bytes) {
        long address = workspace.allocate("A rank's rows", Math.max(1, bytes));
        try (Arena unreadable = Arena.ofConfined()) {
            return MemorySegment.ofAddress(address).reinterpret(bytes, unreadable, null);
        }
    }

    /** Whether these rows lie in memory from {@link #allocate}. */
    public static boolean isOnDevice(Rows rows) {
        return !rows.memory().scope().isAlive();
    }

    public MemorySegment pin(long bytes) {
        return workspace.pin(Math.max(1, bytes)).segment().reinterpret(lease, null);
    }

    /** Pins a mapped file. */
    public void map(MemorySegment pages) {
        mappings.add(new Mapping(pages, workspace.gpu().bind().register(workspace, pages)));
    }

    /** Where a kernel finds these rows. */
    public long addressOf(Rows rows) {
        for (Mapping mapping : mappings) {
            long offset = rows.memory().address() - mapping.pages.address();
            if (offset >= 0 && offset < mapping.pages.byteSize()) {
                return mapping.address + offset;
            }
        }
        return rows.memory().address();
    }

    /** Queues a copy of a small array to the device, and returns its address. It lasts until {@link #reuseScratch}. */
    public long upload(MemorySegment array) {
        long bytes = array.byteSize();
        if (scratchUsed + bytes > hostScratch.byteSize()) {
            // The old scratch stays until the end, since this call may be using it. Doubling bounds the waste.
            hostScratch = pin(2 * (hostScratch.byteSize() + bytes) + ALIGNMENT);
            deviceScratch = allocate(hostScratch.byteSize()).address();
            scratchUsed = 0;
        }
        long offset = scratchUsed;
        if (bytes > 0) {
            MemorySegment.copy(array, 0, hostScratch, offset, bytes);
            workspace.stream().copy(hostScratch.address() + offset, deviceScratch + offset, bytes);
        }
        scratchUsed += Math.ceilDiv(bytes, ALIGNMENT) * ALIGNMENT;
        return deviceScratch + offset;
    }

    /** Once the stream is idle. */
    public void reuseScratch() {
        scratchUsed = 0;
    }

    @Override
    public void close() {
        lease.close();
        workspace.close();
    }
}
