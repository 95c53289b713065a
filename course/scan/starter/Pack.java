package assignment;

/** A filter in which no element waits for those before it. */
public final class Pack {
    private Pack() {}

    /** Returns the values that are below the limit, in their order. Use a pool of {@code threads} workers. */
    public static int[] pack(int[] values, int limit, int threads) {
        // TODO: find each kept value's place with a prefix sum, and then copy them all side by side.
        return new int[0];
    }
}
