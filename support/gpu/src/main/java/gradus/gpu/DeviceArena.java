package gradus.gpu;

import gradus.core.RunFailedException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** Owns what one job holds on a GPU, and frees it all at once. */
public final class DeviceArena implements AutoCloseable {
    private static final long RETRY_NANOS = 10_000_000;

    private final Gpu gpu;

    private final GpuStream stream;
    private final List<Runnable> releases = new ArrayList<>();
    private boolean closed;

    public DeviceArena(Gpu gpu) {
        Driver driver = gpu.bind();
        if (GpuStream.isStalled(gpu)) {
            throw new RunFailedException(gpu + " is still busy with work that timed out. Start the program again.");
        }
        this.gpu = gpu;
        stream = driver.createStream(this);
    }

    public Gpu gpu() {
        return gpu;
    }

    /** The stream on which the job's kernels run. */
    public GpuStream stream() {
        requireOpen();
        return stream;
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

    public Pinned pin(long bytes) {
        return new Pinned(gpu.bind().allocatePinned(this, bytes));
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
        if (bind()) {
            releases.reversed().forEach(Runnable::run);
        }
    }

    private boolean isBusy() {
        return bind() && (GpuStream.isStalled(gpu) || stream.isBusy());
    }

    private boolean bind() {
        try {
            gpu.bind();
            return true;
        } catch (RunFailedException contextLost) {
            return false; // Its memory went with it.
        }
    }
}
