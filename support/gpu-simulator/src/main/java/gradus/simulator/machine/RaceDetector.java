package gradus.simulator.machine;

import static gradus.simulator.machine.Shadow.NEWER_READ;
import static gradus.simulator.machine.Shadow.OLDER_READ;
import static gradus.simulator.machine.Shadow.WRITE;
import static gradus.simulator.machine.Warp.LANES;

import gradus.simulator.machine.Access.Order;
import gradus.simulator.machine.Fault.Kind;
import gradus.simulator.ptx.Space;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;

/**
 * Finds two accesses to one word by different threads, one of them a write, with nothing that orders them. It does not
 * depend on the order in which the simulator happens to run the threads.
 *
 * <p>Time is the launch's count of steps. An earlier access is ordered before a later one if, between the two, both
 * threads passed a barrier; or if the first one's block ran a fence and the second one's then read a flag.
 */
public final class RaceDetector {
    private static final int MOST_DEFERRED = 1 << 15;

    /** What later blocks need to know about a block. */
    static final class Writer {
        final long block;
        long fencedAt;

        Writer(long block) {
            this.block = block;
        }
    }

    private final ThreadBlock block;
    private final KernelLaunch launch;

    /** When each thread last passed a __syncwarp(), and each warp a barrier for some of the warps. */
    private final long[] syncwarpAt;

    private final long[] barrierAt;

    private Writer self = new Writer(0);
    private long turnStartedAt;
    private long syncthreadsAt;
    private long readFlagAt;

    RaceDetector(ThreadBlock block, int threads) {
        this.block = block;
        launch = block.launch;
        syncwarpAt = new long[threads];
        barrierAt = new long[Math.ceilDiv(threads, LANES)];
    }

    void restart(long number) {
        self = new Writer(number);
        syncthreadsAt = launch.steps;
        readFlagAt = 0;
    }

    void startTurn() {
        turnStartedAt = launch.steps;
        launch.turns.put(turnStartedAt + 1, self);
    }

    void passedBarrier(List<Warp> warps, boolean wholeBlock) {
        warps.forEach(warp -> barrierAt[warp.firstThread / LANES] = launch.steps);
        syncthreadsAt = wholeBlock ? launch.steps : syncthreadsAt;
    }

    public void passedSyncwarp(Warp warp, int lanes) {
        for (int rest = lanes; rest != 0; rest &= rest - 1) {
            syncwarpAt[warp.firstThread + Integer.numberOfTrailingZeros(rest)] = launch.steps;
        }
    }

    public void fenced() {
        self.fencedAt = launch.steps;
    }

    /** Checks and notes a load or an atomic update. */
    public void read(Warp warp, Access access, Region region, int[] offsets, int lanes) {
        readFlagAt = access.order() == Order.PLAIN ? readFlagAt : launch.steps;
        boolean updates = access.order() == Order.UPDATE, isShared = region.space == Space.SHARED;
        Shadow shadow = launch.shadow(region);
        if (shadow == null) {
            return;
        }
        long entry = Shadow.entry(launch.steps, warp.line(), warp.firstThread, access.order());
        if (!updates && shadow.changedAt <= settledUntil(region)) {
            if (pending(shadow, region).size() < MOST_DEFERRED) {
                shadow.deferred.add(new Shadow.Read(access, entry, offsets.clone(), lanes));
                return;
            } else if (!isShared) {
                return; // So many reads and no write: this is an input, and noting every read would be slow.
            }
        }
        enterDeferred(shadow, region);
        shadow.changedAt = updates ? launch.steps : shadow.changedAt;
        enterRead(shadow, region, new Shadow.Read(access, entry, offsets, lanes));
    }

    /** Older entries of shared memory belong to earlier blocks, or lie before a barrier. Global ones never settle. */
    private long settledUntil(Region region) {
        return region.space == Space.SHARED ? syncthreadsAt : 0;
    }

    /** The deferred reads that a write could still race with. */
    private List<Shadow.Read> pending(Shadow shadow, Region region) {
        if (!shadow.deferred.isEmpty() && Shadow.time(shadow.deferred.getLast().entry()) <= settledUntil(region)) {
            shadow.deferred.clear();
        }
        return shadow.deferred;
    }

    private void enterDeferred(Shadow shadow, Region region) {
        pending(shadow, region).forEach(read -> enterRead(shadow, region, read));
        shadow.deferred.clear();
    }

    private void enterRead(Shadow shadow, Region region, Shadow.Read read) {
        Access access = read.access();
        int[] offsets = read.offsets();
        boolean updates = access.order() == Order.UPDATE, isShared = region.space == Space.SHARED;
        long settledUntil = settledUntil(region);
        for (int rest = read.lanes(); rest != 0; rest &= rest - 1) {
            int lane = Integer.numberOfTrailingZeros(rest), offset = offsets[lane];
            long now = Shadow.with(read.entry(), lane, byteMask(offset, access.bytes()));
            long[] page = shadow.page(offset >> 2);
            for (int at = offset; at < offset + access.bytes(); at += Integer.BYTES) {
                int i = Shadow.indexOf(at >> 2);
                long written = page[i + WRITE], older = page[i + OLDER_READ];
                if (Shadow.time(written) > settledUntil && !isRepeatedInWarp(written, now)) {
                    check(region, at, written, true, now, access);
                }
                if (Shadow.time(older) <= settledUntil) {
                    page[i + OLDER_READ] = now;
                    continue;
                }
                // In global memory, a plain look at a word before an atomic update of it is an accepted idiom.
                if (isShared && updates != Shadow.isUpdate(older)) {
                    check(region, at, older, false, now, access);
                    check(region, at, page[i + NEWER_READ], false, now, access);
                }
                boolean replacesOlder =
                        Shadow.thread(older) == Shadow.thread(now) && Shadow.time(older) > turnStartedAt;
                page[i + (replacesOlder ? OLDER_READ : NEWER_READ)] = now;
            }
        }
    }

    /**
     * Checks and notes a store. Threads of one block may write the same value to a word. Blocks may do so only with a
     * constant, as when any of them may raise a flag.
     *
     * @param unchanged the lanes that wrote what the memory already held
     */
    public void write(
            Warp warp, Access access, Region region, int[] offsets, int lanes, int unchanged, boolean constant) {
        Shadow shadow = launch.shadow(region);
        if (shadow == null) {
            return;
        }
        enterDeferred(shadow, region);
        shadow.changedAt = launch.steps;
        long entry = Shadow.entry(launch.steps, warp.line(), warp.firstThread, access.order());
        for (int rest = lanes; rest != 0; rest &= rest - 1) {
            int lane = Integer.numberOfTrailingZeros(rest), offset = offsets[lane];
            long now = Shadow.with(entry, lane, byteMask(offset, access.bytes()));
            long[] page = shadow.page(offset >> 2);
            for (int at = offset; at < offset + access.bytes(); at += Integer.BYTES) {
                int i = Shadow.indexOf(at >> 2);
                long written = page[i + WRITE];
                if ((unchanged >> lane & 1) != 0
                        && races(region, written, now)
                        && (constant || writerOf(region, written).equals(self))) {
                    page[i + WRITE] = now | Shadow.REPEATED;
                } else {
                    check(region, at, written, true, now, access);
                    check(region, at, page[i + OLDER_READ], false, now, access);
                    check(region, at, page[i + NEWER_READ], false, now, access);
                    page[i + WRITE] = now;
                    page[i + OLDER_READ] = page[i + NEWER_READ] = 0;
                }
            }
        }
    }

    private static int byteMask(int offset, int bytes) {
        return bytes >= Integer.BYTES ? 15 : ((1 << bytes) - 1) << (offset & 3);
    }

    private static boolean isRepeatedInWarp(long written, long now) {
        return (written & Shadow.REPEATED) != 0 && Shadow.thread(written) / LANES == Shadow.thread(now) / LANES;
    }

    private boolean races(Region region, long before, long now) {
        long time = Shadow.time(before);
        if (!Shadow.overlap(before, now) || (region.space == Space.SHARED && time <= syncthreadsAt)) {
            return false;
        }
        Writer writer = writerOf(region, before);
        int first = Shadow.thread(before), second = Shadow.thread(now);
        boolean synchronised = writer.equals(self)
                && (first == second
                        || time <= syncthreadsAt
                        || time <= Math.min(barrierAt[first / LANES], barrierAt[second / LANES])
                        || (first / LANES == second / LANES
                                && time <= Math.min(syncwarpAt[first], syncwarpAt[second])));
        boolean published = time <= writer.fencedAt && time < readFlagAt;
        return !synchronised && !published && !mayOverlap(region, Shadow.order(before), Shadow.order(now));
    }

    /** Volatile accesses may be a flag. But in shared memory and with no fence they are a warp that trusts lockstep. */
    private boolean mayOverlap(Region region, Order first, Order second) {
        boolean trustsLockstep = first == Order.VOLATILE
                && second == Order.VOLATILE
                && region.space == Space.SHARED
                && self.fencedAt == 0;
        return first != Order.PLAIN && second != Order.PLAIN && !trustsLockstep;
    }

    private Writer writerOf(Region region, long entry) {
        if (region.space == Space.SHARED || Shadow.time(entry) > turnStartedAt) {
            return self;
        }
        Map.Entry<Long, Writer> turn = launch.turns.floorEntry(Shadow.time(entry));
        return Objects.requireNonNull(turn).getValue();
    }

    private void check(Region region, int offset, long before, boolean wrote, long now, Access access) {
        boolean updated = Shadow.isUpdate(before);
        if ((!wrote && !updated && access.verb() == Access.Verb.READS) || !races(region, before, now)) {
            return;
        }
        Writer writer = writerOf(region, before);
        Kind kind = !writer.equals(self)
                ? Kind.RACE_BETWEEN_BLOCKS
                : Shadow.thread(before) / LANES == Shadow.thread(now) / LANES
                        ? Kind.RACE_BETWEEN_LANES
                        : Kind.RACE_BETWEEN_WARPS;
        if (block.isWorthReporting(kind)) {
            String detail = String.format(
                    Locale.ROOT,
                    "%s %s byte %,d of %s, which %s %s at %s. %s",
                    launch.describeThread(Shadow.thread(now), self.block),
                    access.verb(),
                    offset,
                    region.name,
                    launch.describeThread(Shadow.thread(before), writer.block),
                    wrote ? "wrote" : updated ? "updated" : "read",
                    launch.line(Shadow.line(before)),
                    cure(kind, Shadow.line(before) == Shadow.line(now)));
            block.report(new Fault(kind, launch.line(Shadow.line(now)), detail));
        }
    }

    private static String cure(Kind kind, boolean sameLine) {
        String atomic = sameLine ? " If both threads must change that cell, use an atomic." : "";
        return switch (kind) {
            case RACE_BETWEEN_WARPS -> "A __syncthreads() is missing between the two." + atomic;
            case RACE_BETWEEN_LANES -> "A __syncwarp() or a __syncthreads() is missing between the two." + atomic;
            default -> "Blocks run in any order, so give each cell to one block, or use an atomic.";
        };
    }
}
