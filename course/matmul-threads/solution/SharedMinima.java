package assignment;

import java.util.concurrent.atomic.AtomicLong;

/**
 * The two smallest keys that any thread has offered, kept without a lock.
 *
 * <p>Every offer meets the holder of the first slot, and the loser of that meeting moves on. So every key but the
 * smallest reaches the second slot, which keeps the least of them.
 */
final class SharedMinima {
    private final AtomicLong first = new AtomicLong(TwoSmallest.NONE);
    private final AtomicLong second = new AtomicLong(TwoSmallest.NONE);

    /** Any thread may call this at any time, once for each cell. */
    void offerKey(long key) {
        long old = atomicMin(first, key);
        atomicMin(second, Math.max(old, key));
    }

    /** Call it once every offer has returned. */
    int[] indices() {
        return new int[] {TwoSmallest.index(first.get()), TwoSmallest.index(second.get())};
    }

    /** Lowers the slot to {@code key} if that is smaller, and returns what the slot held. */
    private static long atomicMin(AtomicLong slot, long key) {
        long old = slot.get();
        while (key < old && !slot.compareAndSet(old, key)) {
            old = slot.get(); // Another thread came between the read and the write.
        }
        return old;
    }
}
