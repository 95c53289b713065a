package gradus.platform;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;

/** How data becomes visible before its signal. Every counter has one writer, so none needs an atomic update. */
public final class Signals {
    private static final VarHandle COUNTER = ValueLayout.JAVA_LONG.varHandle();

    private Signals() {}

    /** Pairs with {@link #published}: whoever sees this value also sees all that this thread did before. */
    public static void publish(MemorySegment memory, long offset, long value) {
        COUNTER.setRelease(memory, offset, value);
    }

    /** Pairs with {@link #publish}: nothing that this thread does next can happen before the read. */
    public static long published(MemorySegment memory, long offset) {
        return (long) COUNTER.getAcquire(memory, offset);
    }
}
