package gradus.gpu;

import java.lang.foreign.MemorySegment;
import java.util.List;

/**
 * Every call that Gradus makes to the CUDA driver. Rungs use it through {@link Gpu}, {@link GpuStream}, {@link Kernel}
 * and {@link DeviceArena}.
 *
 * <p>As in CUDA, a call concerns the device to which the calling thread is {@linkplain #bind bound}, and streams,
 * events, modules, functions and graphs are handles. A failure is an exception that names the cause and the cure.
 * The methods that free something never fail: after a kernel's fault every call does, and that was already reported.
 */
public interface Driver {

    /** What a device is. {@code sharedBytesPerBlock} is the most shared memory that a kernel can ask for. */
    record Properties(
            String name,
            Version capability,
            int multiprocessors,
            double hertz,
            long memoryBytes,
            int sharedBytesPerBlock) {}

    /** How a kernel is launched. {@code sharedBytes} is the dynamic shared memory of each block. */
    record Grid(Dim3 blocks, Dim3 threads, int sharedBytes) {}

    // Devices. Only bind creates a context.

    int deviceCount();

    Properties properties(int device);

    boolean canAccess(int device, int peer);

    void bind(int device);

    /** Lets the bound device reach the peer's memory. False if it already has as many peers as it can. */
    boolean enablePeerAccess(int peer);

    // Memory. Device memory and pinned memory share one address space.

    long freeBytes();

    /** New device memory, aligned to 256 bytes. {@code name} says what it is for, such as "A". */
    long allocate(String name, long bytes);

    void free(long address);

    /** New pinned host memory, which every device reaches at the same address. */
    MemorySegment allocatePinned(long bytes);

    void freePinned(long address);

    /** Pins existing host memory, and returns the address at which kernels reach it. */
    long register(MemorySegment pages);

    void unregister(long hostAddress);

    // Code.

    /** Loads machine code or PTX. */
    long loadModule(String name, byte[] code);

    long function(long module, String name);

    /** The contents of a {@code __constant__} or {@code __device__} variable. */
    byte[] readVariable(long module, String name);

    /** Lets the function's launches have at least this much dynamic shared memory. */
    void allowSharedBytes(long function, int bytes);

    // Streams. The methods that take a stream queue their work and return at once.

    long createStream();

    void destroyStream(long stream);

    /** Whether all that was queued is done. If some of it failed, the exception names the activity. */
    boolean isIdle(long stream, String activity);

    void fill(long stream, long address, int value, long words);

    void copy(long stream, long from, long to, long bytes);

    /** Each argument is the bytes of one of the kernel's parameters. */
    void launch(long stream, long function, Grid grid, List<byte[]> arguments);

    // Events.

    long createEvent(boolean timed);

    void destroyEvent(long event);

    /** Makes the event stand for all that is queued on the stream so far. */
    void record(long stream, long event);

    /** Makes the stream's later work wait for the event. */
    void waitFor(long stream, long event);

    boolean hasHappened(long event, String activity);

    double secondsBetween(long startEvent, long endEvent);

    // Graphs.

    /** Records what {@code work} queues on the stream, without running it. */
    long captureGraph(long stream, Runnable work);

    void launchGraph(long stream, long graph);

    void destroyGraph(long graph);
}
