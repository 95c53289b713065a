package gradus.simd.gemm;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;

/** The buffers of a packed product, and its two outer loops, which fill them with one panel of A after another. */
public final class Workspace implements AutoCloseable {
    private static final int PROFILING_CALLS = 30_000;

    // The kernels need C2 to inline asSlice, which it does only for a method that has been called often. On a first
    // product that is deep, C2 would get to the kernel before that, and leave it 2.6 times slower for good.
    static {
        MemorySegment any = Arena.ofAuto().allocate(1);
        for (int call = 0; call < PROFILING_CALLS; call++) {
            var _ = any.asSlice(0, 1);
        }
    }

    private final Blocking blocking;
    private final Queue<MemorySegment> borrowed = new ConcurrentLinkedQueue<>();
    private final MemorySegment packedA;
    private boolean closed;

    public Workspace(Blocking blocking) {
        this.blocking = blocking;
        packedA = borrow(blocking.mc() * Blocking.A_ROW_BYTES);
    }

    /** Every cell of C gets its panels in the same order, whoever computes them, so the bits never vary. */
    public void forEachPanel(BlockProduct product, Consumer<Panel> step) {
        if (closed) {
            throw new IllegalStateException("the job is closed");
        }
        // Long counters, since the last step may pass Integer.MAX_VALUE. With k = 0, one empty panel writes zeros.
        for (long row = 0; row < product.m(); row += blocking.mc()) {
            for (long p = 0; p < Math.max(product.k(), 1); p += blocking.kc()) {
                step.accept(new Panel(product, blocking, packedA, (int) row, (int) p));
            }
        }
    }

    @Override
    public void close() {
        closed = true;
        borrowed.forEach(AlignedBuffers::giveBack);
        borrowed.clear();
    }

    Blocking blocking() {
        return blocking;
    }

    /** Aligned memory that is this workspace's until it is closed. Any thread may ask. */
    MemorySegment borrow(long bytes) {
        MemorySegment buffer = AlignedBuffers.take(bytes);
        borrowed.add(buffer);
        return buffer;
    }
}
