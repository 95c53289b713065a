package gradus.gpu;

import static gradus.gpu.Driver.check;
import static jcuda.driver.CUresult.CUDA_ERROR_NOT_READY;
import static jcuda.driver.CUstream_flags.CU_STREAM_NON_BLOCKING;

import gradus.core.RunFailedException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntSupplier;
import jcuda.driver.CUevent;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;

/** A queue of copies and launches that a GPU works through in order. Any thread may use it, one at a time. */
public final class GpuStream {
    /** A wait spins this long before it naps, so that a nap is under 1% of any wait. */
    private static final long SPIN_NANOS = 50_000_000;

    private static final long NAP_NANOS = 200_000;

    private static final Set<GpuStream> OVERDUE = ConcurrentHashMap.newKeySet();

    private final Gpu gpu;
    private final CUstream stream = new CUstream();

    GpuStream(Gpu gpu) {
        this.gpu = gpu;
        gpu.bind();
        check(JCudaDriver.cuStreamCreate(stream, CU_STREAM_NON_BLOCKING), "creating a stream");
    }

    /** JCuda's handle, once this thread is bound to the stream's GPU. */
    public CUstream bound() {
        gpu.bind();
        return stream;
    }

    /** Queues setting {@code words} 32-bit words to one value. */
    public void fill(long address, int value, long words) {
        check(JCudaDriver.cuMemsetD32Async(Address.onDevice(address), value, words, bound()), "filling memory");
    }

    public void upload(Pinned from, long offset, long address, long bytes) {
        copy(from.segment().address() + offset, address, bytes);
    }

    public void download(long address, Pinned to, long offset, long bytes) {
        copy(address, to.segment().address() + offset, bytes);
    }

    /** Queues a copy. Device and pinned memory share one address space, so the driver knows which is which. */
    public void copy(long from, long to, long bytes) {
        check(JCudaDriver.cuMemcpyAsync(Address.onDevice(to), Address.onDevice(from), bytes, bound()), "copying");
    }

    /** The driver's {@code CUstream}, for other libraries. */
    public long handle() {
        return Address.of(stream);
    }

    /** Waits for all that is queued. A failure or a timeout names the activity, such as "multiplying". */
    public void await(String activity, Duration timeout) {
        CUstream handle = bound();
        await(() -> JCudaDriver.cuStreamQuery(handle), activity, timeout);
    }

    /** Makes the event stand for all that is queued so far. */
    public void record(CUevent event) {
        check(JCudaDriver.cuEventRecord(event, bound()), "recording an event");
    }

    public void await(CUevent event, String activity, Duration timeout) {
        gpu.bind();
        await(() -> JCudaDriver.cuEventQuery(event), activity, timeout);
    }

    private void await(IntSupplier query, String activity, Duration timeout) {
        int status = poll(query, timeout);
        if (status == CUDA_ERROR_NOT_READY) {
            OVERDUE.add(this);
            throw new RunFailedException(gpu + " was still " + activity + " after " + timeout.toNanos() / 1e9
                    + " s. Raise the timeout, or look for an endless loop in the kernel.");
        }
        check(status, activity);
    }

    /** Whether work that timed out is still running on a GPU, so that freeing memory there might wait for ever. */
    public static synchronized boolean isStalled(Gpu gpu) {
        OVERDUE.removeIf(stream -> stream.gpu.equals(gpu) && !stream.isBusy());
        return OVERDUE.stream().anyMatch(stream -> stream.gpu.equals(gpu));
    }

    boolean isBusy() {
        return JCudaDriver.cuStreamQuery(stream) == CUDA_ERROR_NOT_READY;
    }

    void destroy() {
        JCudaDriver.cuStreamDestroy(stream);
    }

    /** The driver's own waits have no timeout, so this asks until it is ready or time is up. Gives the last answer. */
    @SuppressWarnings("ThreadPriorityCheck") // Nothing depends on what the yield does.
    public static int poll(IntSupplier query, Duration timeout) {
        long start = System.nanoTime();
        long limit = TimeUnit.NANOSECONDS.convert(timeout);
        while (true) {
            long waited = System.nanoTime() - start;
            int status = query.getAsInt();
            if (status != CUDA_ERROR_NOT_READY || waited > limit) {
                return status;
            }
            if (waited < SPIN_NANOS) {
                Thread.yield(); // Costs nothing on an idle core, and lets the copying threads have a busy one.
            } else {
                LockSupport.parkNanos(NAP_NANOS);
            }
        }
    }
}
