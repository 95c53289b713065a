package gradus.core;

/** Index arithmetic for tiles and shares. */
public final class Ints {
    private Ints() {}

    public static int roundUp(int value, int multiple) {
        return Math.multiplyExact(Math.ceilDiv(value, multiple), multiple);
    }

    /** Where share number {@code part} begins when {@code total} items are dealt as evenly as can be into shares. */
    public static int shareStart(int total, int parts, int part) {
        return (int) ((long) total * part / parts);
    }
}
