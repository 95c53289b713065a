package gradus.ranks.comm;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Collections;

/**
 * One call of the MPI library's own {@code MPI_Alltoallv}, with its arguments made ready beforehand. It exists to be
 * measured against: it blocks, and only the native transport has it. All the ranks of a group make it together.
 */
public final class Alltoallv implements AutoCloseable {
    private static final MethodHandle CALL = Linker.nativeLinker()
            .downcallHandle(FunctionDescriptor.of(
                    JAVA_INT, Collections.nCopies(9, JAVA_LONG).toArray(MemoryLayout[]::new)));

    private static final int TAG = Communicator.MAX_TAG + 2;

    /** Rows with no gaps, and how many of them are each rank's. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    public record Side(MemorySegment rows, int[] counts) {}

    private final NativeLink link;
    private final MpiLibrary mpi;
    private final MemorySegment function;
    private final Arena arena = Arena.ofAuto();
    private final MemorySegment communicator = arena.allocate(JAVA_LONG);
    private final MemorySegment rowType = arena.allocate(JAVA_LONG);
    private final Arguments from;
    private final Arguments into;

    private record Arguments(MemorySegment rows, MemorySegment counts, MemorySegment starts) {}

    public Alltoallv(Communicator group, Side from, Side into, long rowBytes) {
        link = (NativeLink) group.link();
        mpi = link.library();
        function = mpi.symbol("MPI_Alltoallv");
        this.from = arguments(from);
        this.into = arguments(into);
        // Under the user's launcher, orders travel over this link: all must have come before a rank blocks it.
        Collectives.barrier(group);
        synchronized (link) {
            try (Arena scratch = Arena.ofConfined()) {
                MemorySegment all = scratch.allocate(JAVA_LONG), some = scratch.allocate(JAVA_LONG);
                long members = scratch.allocateFrom(JAVA_INT, group.members()).address();
                call("MPI_Comm_group", mpi.world, all.address(), 0, 0);
                call("MPI_Group_incl", handle(all), group.size(), members, some.address());
                call("MPI_Comm_create_group", mpi.world, handle(some), TAG, communicator.address());
                call("MPI_Group_free", some.address(), 0, 0, 0);
                call("MPI_Group_free", all.address(), 0, 0, 0);
            }
            // Counts are ints, so they are in rows and not in bytes.
            call("MPI_Type_contiguous", rowBytes, mpi.byteType, rowType.address(), 0);
            call("MPI_Type_commit", rowType.address(), 0, 0, 0);
        }
    }

    /** The ranks must have just met in a barrier. */
    public void run() {
        synchronized (link) {
            mpi.check(invoke(handle(rowType)));
        }
    }

    @Override
    public void close() {
        synchronized (link) {
            call("MPI_Type_free", rowType.address(), 0, 0, 0);
            call("MPI_Comm_free", communicator.address(), 0, 0, 0);
        }
    }

    private int invoke(long type) {
        try {
            return (int) CALL.invokeExact(
                    function,
                    from.rows.address(),
                    from.counts.address(),
                    from.starts.address(),
                    type,
                    into.rows.address(),
                    into.counts.address(),
                    into.starts.address(),
                    type,
                    handle(communicator));
        } catch (Throwable failure) {
            throw new IllegalStateException("MPI_Alltoallv could not be called", failure);
        }
    }

    private Arguments arguments(Side side) {
        int[] starts = new int[side.counts.length];
        for (int rank = 1; rank < starts.length; rank++) {
            starts[rank] = starts[rank - 1] + side.counts[rank - 1];
        }
        return new Arguments(
                side.rows, arena.allocateFrom(JAVA_INT, side.counts), arena.allocateFrom(JAVA_INT, starts));
    }

    private void call(String name, long a, long b, long c, long d) {
        mpi.call(mpi.symbol(name), a, b, c, d);
    }

    /** MPICH's handles fill only the low half. */
    private static long handle(MemorySegment cell) {
        return cell.get(JAVA_LONG, 0);
    }
}
