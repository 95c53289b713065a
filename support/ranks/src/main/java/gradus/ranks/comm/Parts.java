package gradus.ranks.comm;

import gradus.core.ep.Rows;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** The part of some rows that is each rank's: MPI's displacements and counts. The parts are in rank order. */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and never changed once made.
public record Parts(int[] starts, int[] counts) {

    /** Parts with no gaps, from the rows for each destination. Every rank has equally many destinations. */
    public static Parts counting(int[] byDestination, int ranks) {
        int[] starts = new int[ranks], counts = new int[ranks];
        for (int destination = 0; destination < byDestination.length; destination++) {
            counts[destination / (byDestination.length / ranks)] += byDestination[destination];
        }
        for (int rank = 1; rank < ranks; rank++) {
            starts[rank] = starts[rank - 1] + counts[rank - 1];
        }
        return new Parts(starts, counts);
    }

    public int total() {
        return IntStream.of(counts).sum();
    }

    public int longest() {
        return IntStream.of(counts).max().orElse(0);
    }

    /** What a round takes from every part, if each round takes so many rows. */
    public Parts chunk(int round, int rows) {
        Parts chunk = new Parts(new int[counts.length], new int[counts.length]);
        Arrays.setAll(chunk.starts, rank -> starts[rank] + Math.min(round * rows, counts[rank]));
        Arrays.setAll(chunk.counts, rank -> Math.clamp(counts[rank] - round * rows, 0, rows));
        return chunk;
    }

    public int count(int rank) {
        return counts[rank];
    }

    public Rows of(Rows all, int rank) {
        return all.slice(starts[rank], counts[rank]);
    }

    public int[] of(int[] byRow, int rank) {
        return Arrays.copyOfRange(byRow, starts[rank], starts[rank] + counts[rank]);
    }

    /** The other ranks' entries back to back, beginning with the next rank's. */
    public int[] ofAllBut(int[] byRow, int rank) {
        int[] entries = new int[total() - counts[rank]];
        for (int step = 1, at = 0; step < counts.length; step++) {
            int peer = (rank + step) % counts.length;
            System.arraycopy(byRow, starts[peer], entries, at, counts[peer]);
            at += counts[peer];
        }
        return entries;
    }

    /** Each rank's buffer for an all-to-all. */
    public IntFunction<MemorySegment> of(Rows rows) {
        return of(rows.memory(), rows.pitch());
    }

    public IntFunction<MemorySegment> of(MemorySegment memory, long pitch) {
        return rank -> memory.asSlice(starts[rank] * pitch, counts[rank] * pitch);
    }
}
