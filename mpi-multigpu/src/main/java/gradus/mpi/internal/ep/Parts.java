package gradus.mpi.internal.ep;

import java.lang.foreign.MemorySegment;
import java.util.stream.IntStream;

/** A run of rows cut into consecutive parts, one for each peer or expert: MPI's counts and displacements. */
public final class Parts {
    private final int[] starts;

    public Parts(int... counts) {
        starts = new int[counts.length + 1];
        for (int part = 0; part < counts.length; part++) {
            starts[part + 1] = starts[part] + counts[part];
        }
    }

    public int start(int part) {
        return starts[part];
    }

    public int count(int part) {
        return starts[part + 1] - starts[part];
    }

    public int total() {
        return starts[starts.length - 1];
    }

    public int[] counts() {
        return IntStream.range(0, starts.length - 1).map(this::count).toArray();
    }

    /** The same rows, with every {@code run} neighbouring parts as one. */
    public Parts merged(int run) {
        return new Parts(IntStream.range(0, (starts.length - 1) / run)
                .map(part -> starts[(part + 1) * run] - starts[part * run])
                .toArray());
    }

    int longest() {
        return IntStream.of(counts()).max().orElse(0);
    }

    MemorySegment slice(MemorySegment memory, int part, long pitch) {
        return memory.asSlice(start(part) * pitch, count(part) * pitch);
    }
}
