package gradus.simulator.machine;

import gradus.gpu.GpuCounts;
import gradus.simulator.ptx.Space;
import java.util.Arrays;

/** One launch's counts, for each source line, with the rules by which a GPU serves a memory request. */
final class Counters {
    private static final int SECTOR_BYTES = 32;
    private static final int BANKS = 32;

    // The columns of a line's row, in the order of GpuCounts.
    private static final int INSTRUCTIONS = 0;
    private static final int IDLE_LANES = 1;
    private static final int GLOBAL_REQUESTS = 2;
    private static final int SECTORS = 3;
    private static final int SHARED_REQUESTS = 4;
    private static final int PASSES = 5;
    private static final int CONFLICTS = 6;
    private static final int GLOBAL_ATOMICS = 7;
    private static final int SHARED_ATOMICS = 8;
    private static final int COLUMNS = 9;

    private final long[] table;
    private final int[] seen = new int[Warp.LANES];
    private final int[] firstInBank = new int[BANKS];
    private final int[] wordsInBank = new int[BANKS];

    Counters(int lines) {
        table = new long[lines * COLUMNS];
    }

    GpuCounts of(int line) {
        long[] row = Arrays.copyOfRange(table, line * COLUMNS, (line + 1) * COLUMNS);
        return new GpuCounts(row[0], row[1], row[2], row[3], row[4], row[5], row[6], row[7], row[8]);
    }

    void instruction(int line, int busyLanes) {
        table[line * COLUMNS + INSTRUCTIONS]++;
        table[line * COLUMNS + IDLE_LANES] += Integer.bitCount(~busyLanes);
    }

    /** Counts the part of a request that lies in one region. {@code isFirst} says whether it is the first part. */
    void request(int line, Region region, Access access, int[] offsets, int lanes, boolean isFirst) {
        int row = line * COLUMNS;
        boolean atomic = access.verb() == Access.Verb.UPDATES;
        if (region.space == Space.GLOBAL) {
            table[row + GLOBAL_REQUESTS] += isFirst ? 1 : 0;
            table[row + SECTORS] += sectors(offsets, lanes);
            table[row + GLOBAL_ATOMICS] += atomic ? Integer.bitCount(lanes) : 0;
        } else if (region.space == Space.SHARED) {
            table[row + SHARED_REQUESTS] += isFirst ? 1 : 0;
            table[row + SHARED_ATOMICS] += atomic ? Integer.bitCount(lanes) : 0;
            int groupLanes = lanesPerPass(access, offsets, lanes);
            for (int first = 0; first < Warp.LANES; first += groupLanes) {
                int passes = passes(offsets, lanes & (-1 >>> (Warp.LANES - groupLanes) << first), atomic);
                table[row + PASSES] += passes;
                table[row + CONFLICTS] += Math.max(0, passes - 1);
            }
        }
    }

    /** Global memory moves whole sectors, once each, however many lanes want a part of one. */
    private int sectors(int[] offsets, int lanes) {
        int count = 0, highest = -1;
        for (int rest = lanes; rest != 0; rest &= rest - 1) {
            int sector = offsets[Integer.numberOfTrailingZeros(rest)] / SECTOR_BYTES;
            if (sector > highest || (sector < highest && !wasSeen(sector, count))) {
                seen[count++] = sector;
                highest = Math.max(highest, sector);
            }
        }
        return count;
    }

    /**
     * A pass moves 128 bytes at most, so wide accesses go by half or quarter warps. In a load, twice as many lanes go
     * together if they all want the same address as their neighbour, or all the same as their neighbour but one.
     */
    private static int lanesPerPass(Access access, int[] offsets, int lanes) {
        if (access.bytes() <= Integer.BYTES) {
            return Warp.LANES;
        }
        boolean paired =
                access.verb() == Access.Verb.READS && (isPaired(offsets, lanes, 1) || isPaired(offsets, lanes, 2));
        return (paired ? 2 : 1) * BANKS * Integer.BYTES / access.bytes();
    }

    private static boolean isPaired(int[] offsets, int lanes, int distance) {
        for (int rest = lanes; rest != 0; rest &= rest - 1) {
            int lane = Integer.numberOfTrailingZeros(rest), other = lane ^ distance;
            if ((lanes >> other & 1) != 0 && offsets[lane] != offsets[other]) {
                return false;
            }
        }
        return true;
    }

    /**
     * A bank gives one word in a pass, to all lanes that want it, but atomics take turns even at one word. A wide
     * access is aligned, so two of them meet in all of their banks or in none, and their first words tell which.
     */
    private int passes(int[] offsets, int lanes, boolean atomic) {
        int lowest = Integer.MAX_VALUE, highest = 0;
        for (int lane = Integer.numberOfTrailingZeros(lanes);
                lane < Warp.LANES - Integer.numberOfLeadingZeros(lanes);
                lane++) {
            lowest = Math.min(lowest, offsets[lane]);
            highest = Math.max(highest, offsets[lane]);
        }
        if (lanes == 0
                || (!atomic && lowest >= 0 && (highest >> 2) - (lowest >> 2) < BANKS)) { // No bank can come twice.
            return lanes == 0 ? 0 : 1;
        }
        int usedBanks = 0, count = 0, passes = 1;
        for (int rest = lanes; rest != 0; rest &= rest - 1) {
            int word = offsets[Integer.numberOfTrailingZeros(rest)] >> 2, bank = word & (BANKS - 1);
            if ((usedBanks >> bank & 1) == 0) {
                usedBanks |= 1 << bank;
                firstInBank[bank] = word;
                wordsInBank[bank] = 1;
            } else if (atomic || (word != firstInBank[bank] && !wasSeen(word, count))) {
                seen[count++] = word;
                passes = Math.max(passes, ++wordsInBank[bank]);
            }
        }
        return passes;
    }

    private boolean wasSeen(int value, int count) {
        for (int i = count - 1; i >= 0; i--) {
            if (seen[i] == value) {
                return true;
            }
        }
        return false;
    }
}
