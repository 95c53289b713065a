package gradus.gpu;

import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * A pinned buffer with a stream of its own. Pinning is slow, so these are kept for the life of the process: as many
 * for each GPU as were ever in use at once, whatever the sizes of the products.
 */
public record StagingBuffer(Gpu gpu, GpuStream stream, MemorySegment buffer) {
    public static final int BYTES = 4 << 20;

    private static final Map<Gpu, Queue<StagingBuffer>> IDLE = new ConcurrentHashMap<>();

    public static StagingBuffer borrow(Gpu gpu, Duration timeout) {
        StagingBuffer idle = idle(gpu).poll();
        if (idle != null) {
            return idle;
        }
        DeviceArena neverClosed = new DeviceArena(gpu, timeout);
        return new StagingBuffer(gpu, neverClosed.stream(), neverClosed.pin(BYTES));
    }

    /** Not to be called after a failure, when the GPU may yet write to the buffer. */
    public void giveBack() {
        idle(gpu).add(this);
    }

    private static Queue<StagingBuffer> idle(Gpu gpu) {
        return IDLE.computeIfAbsent(gpu, _ -> new ConcurrentLinkedQueue<>());
    }
}
