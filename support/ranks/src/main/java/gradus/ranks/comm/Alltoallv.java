package gradus.ranks.comm;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import gradus.core.ep.Rows;
import gradus.ranks.internal.NativeLink;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.stream.Stream;

/**
 * One call of the MPI library's own {@code MPI_Alltoallv}, with its arguments made ready beforehand. It exists to be
 * measured against: it blocks, and only the native transport has it. All the ranks of a group make it together.
 */
public final class Alltoallv implements AutoCloseable {
    private static final int TAG = Comm.MAX_TAG + 2;

    private final NativeLink mpi;
    private final Arena arena = Arena.ofAuto();
    private final MemorySegment communicator = arena.allocate(JAVA_LONG);
    private final MemorySegment rowType = arena.allocate(JAVA_LONG);
    private final Object[] arguments;

    public Alltoallv(Comm group, Rows from, Parts out, Rows into, Parts in) {
        mpi = (NativeLink) group.link();
        // Under the user's launcher, orders travel over this link: all must have come before a rank blocks it.
        Collectives.barrier(group);
        MemorySegment all = arena.allocate(JAVA_LONG), some = arena.allocate(JAVA_LONG);
        mpi.call("MPI_Comm_group", mpi.world, all);
        mpi.call("MPI_Group_incl", handle(all), group.size(), arena.allocateFrom(JAVA_INT, group.members()), some);
        mpi.call("MPI_Comm_create_group", mpi.world, handle(some), TAG, communicator);
        mpi.call("MPI_Group_free", some);
        mpi.call("MPI_Group_free", all);
        // Counts are ints, so they are in rows and not in bytes.
        mpi.call("MPI_Type_contiguous", from.pitch(), mpi.byteType, rowType);
        mpi.call("MPI_Type_commit", rowType);
        arguments = Stream.of(argumentsOf(from, out), argumentsOf(into, in), Stream.of(handle(communicator)))
                .flatMap(part -> part)
                .toArray();
    }

    /** The ranks must have just met in a barrier. */
    public void run() {
        mpi.call("MPI_Alltoallv", arguments);
    }

    @Override
    public void close() {
        mpi.call("MPI_Type_free", rowType);
        mpi.call("MPI_Comm_free", communicator);
    }

    private Stream<Object> argumentsOf(Rows rows, Parts parts) {
        return Stream.of(
                rows.memory().address(),
                arena.allocateFrom(JAVA_INT, parts.counts()).address(),
                arena.allocateFrom(JAVA_INT, parts.starts()).address(),
                handle(rowType));
    }

    /** MPICH's handles fill only the low half. */
    private static long handle(MemorySegment cell) {
        return cell.get(JAVA_LONG, 0);
    }
}
