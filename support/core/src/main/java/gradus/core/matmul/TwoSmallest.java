package gradus.core.matmul;

/** One worker's search for the two smallest cells. Not thread-safe. Offer each cell once, in any order. */
public final class TwoSmallest {
    private long first = CellKey.NONE;
    private long second = CellKey.NONE;
    private float threshold = Float.NaN;

    public void offer(float value, int index) {
        if (value > threshold) {
            return; // Nearly every cell leaves here. A NaN on either side goes on to the exact comparison.
        }
        offerKey(CellKey.of(value, index));
    }

    /** Offers {@code c[from]} to {@code c[to - 1]}. */
    public void offerRange(float[] c, int from, int to) {
        for (int index = from; index < to; index++) {
            offer(c[index], index);
        }
    }

    public void offerKey(long key) {
        if (CellKey.less(key, first)) {
            second = first;
            first = key;
        } else if (CellKey.less(key, second)) {
            second = key;
        }
        threshold = CellKey.value(second);
    }

    /** A cell for which {@code value > threshold()} holds need not be offered. NaN until two numbers are held. */
    public float threshold() {
        return threshold;
    }

    public long firstKey() {
        return first;
    }

    public long secondKey() {
        return second;
    }

    /** The result, for a C with {@code n} columns. */
    public Minima minima(int n) {
        return Minima.ofKeys(first, second, n);
    }
}
