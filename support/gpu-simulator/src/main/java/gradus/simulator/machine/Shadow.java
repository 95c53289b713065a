package gradus.simulator.machine;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one launch last did to each word of a region: the latest write, and two of the reads and atomic updates since.
 * Two are enough, since a later writer can be the same thread as only one of them.
 *
 * <p>An entry is one long, so that noting it costs one store. Zero means none.
 */
final class Shadow {
    // The entries of a word.
    static final int WRITE = 0;
    static final int OLDER_READ = 1;
    static final int NEWER_READ = 2;

    /** In a write: other threads have written the same value, so it does not matter whose write a reader gets. */
    static final long REPEATED = 1 << 6;

    private static final Access.Order[] ORDERS = Access.Order.values();
    private static final int ENTRIES = 3;
    private static final int PAGE_BITS = 10;

    /** A warp's read that has not been entered. {@code entry} lacks the lane and the bytes. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Read(Access access, long entry, int[] offsets, int lanes) {}

    /** Reads that no write has followed yet. Usually none does before a barrier, and they are never entered. */
    final List<Read> deferred = new ArrayList<>();

    /** The time of the latest write or update anywhere in the region. */
    long changedAt;

    private final long[] @Nullable [] pages;

    Shadow(Region region) {
        pages = new long[(region.bytes >> (PAGE_BITS + 2)) + 1][];
    }

    /** The array that has a word's entries, from {@link #indexOf} on. */
    long[] page(int word) {
        long[] page = pages[word >> PAGE_BITS];
        if (page == null) {
            pages[word >> PAGE_BITS] = page = new long[ENTRIES << PAGE_BITS];
        }
        return page;
    }

    static int indexOf(int word) {
        return ENTRIES * (word & ((1 << PAGE_BITS) - 1));
    }

    /** From the top: 32 bits of time, 15 of line, 10 of thread, REPEATED, 2 of order, and one for each byte. */
    @SuppressWarnings("EnumOrdinal") // Never stored.
    static long entry(long time, int line, int firstThread, Access.Order order) {
        return time << 32 | (long) line << 17 | (long) firstThread << 7 | (long) order.ordinal() << 4;
    }

    static long with(long entry, int lane, int bytes) {
        return entry | (long) lane << 7 | bytes;
    }

    /** The launch's count of steps when the access was made. */
    static long time(long entry) {
        return entry >>> 32;
    }

    static int line(long entry) {
        return (int) entry >>> 17;
    }

    static int thread(long entry) {
        return (int) entry >> 7 & 1023;
    }

    static Access.Order order(long entry) {
        return ORDERS[(int) entry >> 4 & 3];
    }

    static boolean isUpdate(long entry) {
        return ((int) entry >> 4 & 3) == ORDERS.length - 1;
    }

    static boolean overlap(long entry, long other) {
        return (entry & other & 15) != 0;
    }
}
