package gradus.simd.ep;

import gradus.core.BadInputException;
import java.lang.foreign.MemorySegment;
import java.util.Objects;

/**
 * Native memory by address. A segment checks its bounds, owner and life at every access, which in these short loops
 * costs more than the arithmetic; so a kernel checks a row once, here, and then reaches it through a constant that the
 * JIT sees through. The kernel must keep the row's segment reachable, and no other thread may free it meanwhile.
 */
final class Raw {
    static final MemorySegment ALL = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

    private Raw() {}

    /** The address of a run of bytes that this thread may read. */
    static long readable(MemorySegment memory, long offset, long bytes) {
        if (!memory.isNative()) {
            throw new BadInputException("The vector kernels need native memory. Allocate it from an Arena.");
        }
        Objects.checkFromIndexSize(offset, bytes, memory.byteSize());
        if (!memory.scope().isAlive() || !memory.isAccessibleBy(Thread.currentThread())) {
            throw new IllegalStateException("The rows have been freed, or are confined to another thread.");
        }
        return memory.address() + offset;
    }

    /** The same address, since none uses its top bits. C2 then knows that it lies in {@link #ALL}, and checks nothing. */
    static long inBounds(long address) {
        return address & (Long.MAX_VALUE >> 1);
    }

    static long writable(MemorySegment memory, long offset, long bytes) {
        if (memory.isReadOnly()) {
            throw new BadInputException("The output rows are read-only.");
        }
        return readable(memory, offset, bytes);
    }
}
