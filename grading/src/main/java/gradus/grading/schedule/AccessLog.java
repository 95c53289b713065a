package gradus.grading.schedule;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The reads and writes of one call, in the order in which they happened. It finds the sites at which threads meet. */
final class AccessLog {
    /** A race shows in a thread's first passes through a line, and a hot loop would otherwise fill the log. */
    private static final int MOST_PASSES = 200;

    /** A field, an array's element, or a whole object. */
    record Location(Object target, int slot) {
        @Override
        @SuppressWarnings("ReferenceEquality") // The submission's own equals must not run here.
        public boolean equals(@Nullable Object other) {
            return other instanceof Location that && target == that.target && slot == that.slot;
        }

        @Override
        public int hashCode() {
            return 31 * System.identityHashCode(target) + slot;
        }
    }

    record Access(int index, ManagedThread thread, Location location, CodeSite site) {
        boolean isBy(ManagedThread other) {
            return thread.equals(other);
        }
    }

    private final List<Access> accesses = new ArrayList<>();
    private final Map<Location, Access> lastWrite = new HashMap<>(), lastRead = new HashMap<>();
    private final Map<ManagedThread, int[]> passes = new HashMap<>();
    private final Map<ManagedThread, Integer> startedAt = new HashMap<>();
    private final BitSet contended;

    private @Nullable ManagedThread latestThread;
    private int[] latestPasses = {};

    /** The sites that are found to be contended are added to the set, which lasts from call to call. */
    AccessLog(BitSet contended) {
        this.contended = contended;
    }

    List<Access> all() {
        return accesses;
    }

    List<Access> by(ManagedThread thread) {
        return accesses.stream().filter(access -> access.isBy(thread)).toList();
    }

    void started(ManagedThread thread) {
        startedAt.put(thread, accesses.size());
    }

    int passes(ManagedThread thread, int site) {
        return passesOf(thread, site)[site];
    }

    void add(ManagedThread thread, Object target, int slot, int site) {
        int[] counts = passesOf(thread, site);
        if (counts[site] < MOST_PASSES) {
            counts[site]++;
            Access access = new Access(accesses.size(), thread, new Location(target, slot), CodeSite.of(site));
            accesses.add(access);
            meet(lastWrite.get(access.location), access);
            if (access.site.writes()) {
                meet(lastRead.get(access.location), access);
            }
            (access.site.writes() ? lastWrite : lastRead).put(access.location, access);
        }
    }

    /** What was done before a thread started cannot race with it. */
    private void meet(@Nullable Access earlier, Access later) {
        if (earlier != null
                && !earlier.isBy(later.thread)
                && earlier.index >= startedAt.getOrDefault(later.thread, 0)) {
            contended.set(earlier.site.id());
            contended.set(later.site.id());
        }
    }

    private int[] passesOf(ManagedThread thread, int site) {
        if (!thread.equals(latestThread) || site >= latestPasses.length) {
            int[] counts = passes.getOrDefault(thread, new int[0]);
            latestPasses = site < counts.length ? counts : Arrays.copyOf(counts, 2 * site + 64);
            latestThread = thread;
            passes.put(thread, latestPasses);
        }
        return latestPasses;
    }
}
