package gradus.gpu;

import gradus.core.GradusException;
import gradus.core.RunFailedException;
import gradus.platform.Backoff;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** A queue of copies and launches that a GPU works through in order. Any thread may use it, one at a time. */
public abstract class GpuStream {
    private static final Set<GpuStream> TIMED_OUT = ConcurrentHashMap.newKeySet();

    protected final Gpu gpu;

    protected GpuStream(Gpu gpu) {
        this.gpu = gpu;
    }

    /** Queues setting {@code words} 32-bit words to one value. */
    public abstract void fill(long address, int value, long words);

    public void upload(MemorySegment pinned, long address) {
        copy(pinned.address(), address, pinned.byteSize());
    }

    public void download(long address, MemorySegment pinned) {
        copy(address, pinned.address(), pinned.byteSize());
    }

    /** Queues a copy. Device and pinned memory share one address space, so the driver knows which is which. */
    public abstract void copy(long from, long to, long bytes);

    /** The driver's {@code CUstream}, for other libraries. */
    public abstract long handle();

    /** Makes the event stand for all that is queued so far. */
    public abstract void record(GpuEvent event);

    /** Makes the work that is queued from now on wait for the event, which may be another stream's. */
    public abstract void waitFor(GpuEvent event);

    /** See {@link DeviceArena#record}. */
    protected abstract Runnable capture(Runnable work);

    /** Whether all that was queued is done. If some of it failed, the exception names the activity. */
    protected abstract boolean isIdle(String activity);

    /** Waits for all that is queued. A failure or a timeout names the activity, such as "multiplying". */
    public void await(String activity, Duration timeout) {
        await(() -> isIdle(activity), activity, timeout);
    }

    public void await(GpuEvent event, String activity, Duration timeout) {
        await(() -> event.hasHappened(activity), activity, timeout);
    }

    private void await(BooleanSupplier done, String activity, Duration timeout) {
        gpu.bind();
        if (!poll(done, timeout)) {
            TIMED_OUT.add(this);
            throw new RunFailedException(gpu + " was still " + activity + " after " + timeout.toNanos() / 1e9
                    + " s. Raise the timeout, or look for an endless loop in the kernel.");
        }
    }

    /** Whether work that timed out is still running on a GPU, so that freeing memory there might wait for ever. */
    public static synchronized boolean isStalled(Gpu gpu) {
        TIMED_OUT.removeIf(stream -> stream.gpu.equals(gpu) && !stream.isBusy());
        return TIMED_OUT.stream().anyMatch(stream -> stream.gpu.equals(gpu));
    }

    boolean isBusy() {
        try {
            gpu.bind();
            return !isIdle("finishing");
        } catch (GradusException failed) {
            return false; // Failed work is over, and whoever waited for it was told.
        }
    }

    /** The driver's own waits have no timeout, so this asks until the work is done or time is up. */
    public static boolean poll(BooleanSupplier done, Duration timeout) {
        long limit = TimeUnit.NANOSECONDS.convert(timeout);
        Backoff backoff = Backoff.forDevice();
        for (long waited = 0; !done.getAsBoolean(); waited = backoff.pauseUninterruptibly()) {
            if (waited > limit) {
                return false;
            }
        }
        return true;
    }
}
