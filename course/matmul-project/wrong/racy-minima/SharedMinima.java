// Loses: Threads: No races
// Each slot is atomic, but another thread can come between a test and its write.
package assignment;

import java.util.concurrent.atomic.AtomicLong;

final class SharedMinima {
    private final AtomicLong first = new AtomicLong(TwoSmallest.NONE);
    private final AtomicLong second = new AtomicLong(TwoSmallest.NONE);

    void offerKey(long key) {
        if (key < first.get()) {
            second.set(first.get());
            first.set(key);
        } else if (key < second.get()) {
            second.set(key);
        }
    }

    int[] indices() {
        return new int[] {TwoSmallest.index(first.get()), TwoSmallest.index(second.get())};
    }
}
