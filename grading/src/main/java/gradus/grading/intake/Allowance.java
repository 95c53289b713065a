package gradus.grading.intake;

import java.util.Locale;

/** How much reading may cost, over all nested archives together. Each cost is charged before it is paid. */
final class Allowance {
    static final int MEGABYTE = 1_000_000;

    private final int maxEntries;
    private final long maxExpanded;
    private final long maxKept;
    private int entries;
    private long expanded;
    private long kept;

    private Allowance(int maxEntries, long maxExpanded, long maxKept) {
        this.maxEntries = maxEntries;
        this.maxExpanded = maxExpanded;
        this.maxKept = maxKept;
    }

    static Allowance forStudent() {
        return new Allowance(10_000, 200 * MEGABYTE, 50 * MEGABYTE);
    }

    static Allowance forClass() {
        return new Allowance(200_000, 1000 * MEGABYTE, 100 * MEGABYTE);
    }

    /** What a zip's table of contents may take: a fixed header and a name for each entry. */
    long indexBytes() {
        return maxEntries * 200L;
    }

    void addEntries(int count) throws Refusal {
        entries += count;
        if (entries > maxEntries) {
            throw tooManyEntries();
        }
    }

    Refusal tooManyEntries() {
        return new Refusal(String.format(
                Locale.ROOT, "There are too many files: the limit is %,d. Hand in only the sources.", maxEntries));
    }

    /** For bytes that are decompressed and dropped. */
    void expand(long bytes) throws Refusal {
        expanded = charge(expanded, bytes, maxExpanded);
    }

    /** For bytes that stay in memory. */
    void keep(long bytes) throws Refusal {
        kept = charge(kept, bytes, maxKept);
    }

    private static long charge(long used, long bytes, long limit) throws Refusal {
        if (bytes < 0 || bytes > limit - used) {
            throw new Refusal("It unpacks to more than " + limit / MEGABYTE + " MB. Hand in only the sources.");
        }
        return used + bytes;
    }
}
