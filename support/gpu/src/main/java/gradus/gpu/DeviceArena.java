package gradus.gpu;

import gradus.core.RunFailedException;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** Owns what one job holds on a GPU, and frees it all at once. */
public final class DeviceArena implements AutoCloseable {
    private static final long RETRY_NANOS = 10_000_000;

    private final Gpu gpu;

    private final Duration timeout;
    private final GpuStream stream;
    private final List<Runnable> releases = new ArrayList<>();
    private boolean closed;

    /** No wait for the GPU lasts longer than the timeout. */
    public DeviceArena(Gpu gpu, Duration timeout) {
        Driver driver = gpu.bind();
        if (GpuStream.isStalled(gpu)) {
            throw new RunFailedException(gpu + " is still busy with work that timed out. Start the program again.");
        }
        this.gpu = gpu;
        this.timeout = timeout;
        stream = driver.createStream(this);
    }

    public Gpu gpu() {
        return gpu;
    }

    public Duration timeout() {
        return timeout;
    }

    /** The stream on which the job's kernels run. */
    public GpuStream stream() {
        requireOpen();
        return stream;
    }

    /** Waits for all that is queued on the stream. A failure or a timeout names the activity, such as "multiplying". */
    public void await(String activity) {
        stream().await(activity, timeout);
    }

    /** Waits for the transfers that {@code start} starts. Even after a failure, none is still running when this ends. */
    public void transfer(Consumer<Transfers> start) {
        requireOpen();
        new Transfers(gpu, timeout).run(start);
    }

    /** Refuses a closed job, whose addresses may be another's by now. */
    public void requireOpen() {
        if (closed) {
            throw new IllegalStateException("the job is closed");
        }
    }

    /** The address of new device memory, aligned to 256 bytes; or a refusal of {@code what} if it does not fit. */
    public long allocate(String what, long bytes) {
        gpu.requireFree(what, bytes);
        return gpu.bind().allocate(this, what, bytes);
    }

    /**
     * Host memory that the system may neither move nor swap, so that a GPU can copy it while the CPU does other work.
     * Every GPU's kernels can reach it too, at the same address.
     */
    public MemorySegment pin(long bytes) {
        return gpu.bind().allocatePinned(this, bytes);
    }

    /** An event to wait for. */
    public GpuEvent event() {
        return gpu.bind().createEvent(this, false);
    }

    /**
     * Records what {@code launches} queues on the stream as a CUDA graph, without running it. The result queues it all
     * with one call to the driver.
     */
    public Runnable record(Runnable launches) {
        Runnable graph = stream().capture(launches);
        return () -> {
            requireOpen();
            graph.run();
        };
    }

    /** Adds something to free. It must not throw: after a kernel's fault every call fails, and that was reported. */
    public void onClose(Runnable release) {
        releases.add(release);
    }

    @Override
    public void close() {
        if (closed) {
            return;
        }
        closed = true;
        if (isBusy()) {
            // Freeing waits for the GPU with no timeout, which a caller who has just timed out must not do.
            Thread.ofPlatform().daemon().name("gradus-gpu-release").start(this::releaseWhenIdle);
        } else {
            releaseWhenIdle();
        }
    }

    private void releaseWhenIdle() {
        while (isBusy()) {
            LockSupport.parkNanos(RETRY_NANOS);
        }
        try {
            gpu.bind();
        } catch (RunFailedException contextLost) {
            return; // Its memory went with it.
        }
        releases.reversed().forEach(Runnable::run);
    }

    private boolean isBusy() {
        return GpuStream.isStalled(gpu) || stream.isBusy();
    }
}
