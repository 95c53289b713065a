package gradus.core.matmul;

import java.util.concurrent.atomic.AtomicLong;

/**
 * The two smallest cells that any thread has offered, kept without a lock.
 *
 * <p>Every offer meets the holder of the first slot, and the loser of that meeting moves on to the second slot. So
 * every key but the smallest reaches the second slot, which keeps the least of them. That holds only if each cell is
 * offered once: a repeat of the smallest would fill both slots.
 */
public final class AtomicTwoSmallest {
    private final AtomicLong first = new AtomicLong(CellKey.NONE);
    private final AtomicLong second = new AtomicLong(CellKey.NONE);

    public void offerKey(long key) {
        long old = atomicMin(first, key);
        atomicMin(second, CellKey.less(old, key) ? key : old);
    }

    /**
     * A search for a short task to {@link #merge} later. It starts with the second key in both slots, so it dismisses
     * nearly every cell at once. Merging that key again changes nothing, since the first slot holds a smaller one.
     */
    public TwoSmallest newLocal() {
        TwoSmallest local = new TwoSmallest();
        long bar = second.get();
        local.offerKey(bar);
        local.offerKey(bar);
        return local;
    }

    /** Merges a worker's finished search. Call it once for each. */
    public void merge(TwoSmallest local) {
        offerKey(local.firstKey());
        offerKey(local.secondKey());
    }

    /** The merged search. Read it once every offer has returned. */
    public TwoSmallest result() {
        TwoSmallest result = new TwoSmallest();
        result.offerKey(first.get());
        result.offerKey(second.get());
        return result;
    }

    /** The result, for a C with {@code n} columns. Read it once every offer has returned. */
    public Minima minima(int n) {
        return Minima.ofKeys(first.get(), second.get(), n);
    }

    /** Lowers the slot to {@code key} if that is smaller, and returns what it held: CUDA's {@code atomicMin}. */
    private static long atomicMin(AtomicLong slot, long key) {
        long old = slot.get();
        while (CellKey.less(key, old) && !slot.compareAndSet(old, key)) {
            old = slot.get();
        }
        return old;
    }
}
