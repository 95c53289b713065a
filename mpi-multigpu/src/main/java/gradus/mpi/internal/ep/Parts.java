package gradus.mpi.internal.ep;

import gradus.core.ep.Rows;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** A run of rows cut into consecutive parts, one for each rank: MPI's counts and displacements. */
public final class Parts {
    private final int[] starts;

    /** From the rows for each destination. Every rank has equally many destinations. */
    public Parts(int[] counts, int ranks) {
        starts = new int[ranks + 1];
        for (int destination = 0, row = 0; destination < counts.length; destination++) {
            row += counts[destination];
            starts[destination / (counts.length / ranks) + 1] = row;
        }
    }

    public int start(int rank) {
        return starts[rank];
    }

    public int count(int rank) {
        return starts[rank + 1] - starts[rank];
    }

    public int total() {
        return starts[starts.length - 1];
    }

    public int[] counts() {
        return IntStream.range(0, starts.length - 1).map(this::count).toArray();
    }

    public int longest() {
        return IntStream.of(counts()).max().orElse(0);
    }

    /** Each rank's part of some rows. */
    public IntFunction<MemorySegment> of(Rows rows) {
        return of(rows.memory(), rows.pitch());
    }

    public IntFunction<MemorySegment> of(MemorySegment memory, long pitch) {
        return rank -> memory.asSlice(start(rank) * pitch, count(rank) * pitch);
    }

    /** What a round takes from every part, if each round takes so many rows. */
    public Chunk chunk(int round, int rows) {
        return new Chunk(this, round * rows, rows);
    }

    /** At most {@code rows} rows of every part, after the first {@code skipped}. */
    public record Chunk(Parts parts, int skipped, int rows) {

        public int count(int rank) {
            return Math.clamp(parts.count(rank) - skipped, 0, rows);
        }

        public Rows of(Rows all, int rank) {
            return all.slice(start(rank), count(rank));
        }

        public int[] of(int[] byRow, int rank) {
            return Arrays.copyOfRange(byRow, start(rank), start(rank) + count(rank));
        }

        /** The other ranks' entries back to back, beginning with the next rank's. */
        public int[] ofAllBut(int[] byRow, int rank) {
            int ranks = parts.starts.length - 1, length = 0;
            int[] entries = new int[Math.min(ranks * rows, parts.total())];
            for (int peer = (rank + 1) % ranks; peer != rank; peer = (peer + 1) % ranks) {
                System.arraycopy(byRow, start(peer), entries, length, count(peer));
                length += count(peer);
            }
            return Arrays.copyOf(entries, length);
        }

        private int start(int rank) {
            return parts.start(rank) + Math.min(skipped, parts.count(rank));
        }
    }
}
