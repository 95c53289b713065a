package assignment;

/** The two smallest keys that any thread has offered, kept without a lock. {@link TwoSmallest} explains keys. */
final class SharedMinima {

    /** Any thread may call this at any time, once for each cell. */
    void offerKey(long key) {
        // TODO: two atomic slots, and an atomic minimum made from compareAndSet.
    }

    /** The two cells' indices, the smaller cell's first. Call it once every offer has returned. */
    int[] indices() {
        // TODO
        return new int[] {-1, -1};
    }
}
