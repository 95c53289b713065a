package gradus.gpu;

import java.lang.foreign.MemorySegment;

/**
 * The CUDA driver. Every call that Gradus makes to it goes through this interface, or through a stream, an event or a
 * kernel that it has made. Rungs start from {@link Gpu} and {@link DeviceArena}.
 *
 * <p>As in CUDA, a call concerns the device to which the calling thread is {@linkplain #bind bound}. A failure is an
 * exception that names the cause and the cure. Whatever is made for an {@code owner} is freed when that is closed.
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

    /** A compiled file that is loaded on one device. */
    interface KernelFile {
        Kernel kernel(String name);
    }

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
    long allocate(DeviceArena owner, String name, long bytes);

    /** New pinned host memory, which every device reaches at the same address. */
    MemorySegment allocatePinned(DeviceArena owner, long bytes);

    /** Pins existing host memory, and returns the address at which kernels reach it. */
    long register(DeviceArena owner, MemorySegment pages);

    // Work.

    /** Loads machine code or PTX. */
    KernelFile load(Gpu gpu, String name, byte[] code);

    GpuStream createStream(DeviceArena owner);

    GpuEvent createEvent(DeviceArena owner, boolean timed);
}
