package gradus.gpu;

import static gradus.gpu.Driver.check;
import static java.lang.foreign.ValueLayout.ADDRESS;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import jcuda.driver.JCudaDriver;

/** Host memory that the system may neither move nor swap, so that a GPU can copy it while the CPU does other work. */
public final class Pinned {
    private final MemorySegment segment;

    /** JCuda would wrap the memory in a ByteBuffer, which ends at 2 GB. */
    public Pinned(Gpu gpu, long bytes) {
        gpu.bind();
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment address = arena.allocate(ADDRESS);
            int flags = JCudaDriver.CU_MEMHOSTALLOC_PORTABLE | JCudaDriver.CU_MEMHOSTALLOC_DEVICEMAP;
            check(Driver.call("cuMemHostAlloc", address, bytes, flags), "pinning " + bytes + " bytes of host memory");
            segment = address.get(ADDRESS, 0).reinterpret(bytes);
        }
    }

    /** Every GPU's kernels can reach it too, at the same address. */
    public MemorySegment segment() {
        return segment;
    }

    void free() {
        Driver.call("cuMemFreeHost", segment);
    }
}
