package gradus.ranks.comm;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;

/** {@code MPI_Isend}, {@code MPI_Irecv} and {@code MPI_Test}. One per process; any thread may use it. */
public final class NativeLink implements Link {
    private static final int THREAD_SERIALIZED = 2;

    /** Larger than the {@code MPI_Status} of either library. */
    private static final int STATUS_BYTES = 64;

    private final MpiLibrary mpi;
    private final MemorySegment isend;
    private final MemorySegment irecv;
    private final MemorySegment test;
    private final MemorySegment getCount;
    private final MemorySegment result = Arena.global().allocate(JAVA_INT);
    private final MemorySegment status = Arena.global().allocate(STATUS_BYTES, Long.BYTES);
    private final Deque<MemorySegment> spareRequests = new ArrayDeque<>();
    private final Staging staging = new Staging();
    private final int rank;
    private final int size;

    /** Loads the library and joins the job. */
    public NativeLink(MpiInstallation.Flavor flavor, Path library) {
        mpi = new MpiLibrary(flavor, library);
        isend = mpi.symbol("MPI_Isend");
        irecv = mpi.symbol("MPI_Irecv");
        test = mpi.symbol("MPI_Test");
        getCount = mpi.symbol("MPI_Get_count");
        mpi.call(mpi.symbol("MPI_Init_thread"), 0, 0, THREAD_SERIALIZED, result.address());
        if (result.get(JAVA_INT, 0) < THREAD_SERIALIZED) {
            throw new IllegalStateException(library + " was built without support for threads");
        }
        mpi.call(mpi.symbol("MPI_Comm_set_errhandler"), mpi.world, mpi.errorsReturn, 0, 0);
        mpi.call(mpi.symbol("MPI_Comm_rank"), mpi.world, result.address(), 0, 0);
        rank = result.get(JAVA_INT, 0);
        mpi.call(mpi.symbol("MPI_Comm_size"), mpi.world, result.address(), 0, 0);
        size = result.get(JAVA_INT, 0);
    }

    /** Whoever calls it holds this link's lock. */
    MpiLibrary library() {
        return mpi;
    }

    @Override
    public int rank() {
        return rank;
    }

    @Override
    public int size() {
        return size;
    }

    @Override
    public synchronized String host() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment name = arena.allocate(MpiLibrary.TEXT_BYTES);
            mpi.call(mpi.symbol("MPI_Get_processor_name"), name.address(), result.address(), 0, 0);
            return name.getString(0);
        }
    }

    @Override
    public Transfer send(MemorySegment data, int to, int tag) {
        if (data.isNative()) {
            return start(isend, data, to, tag);
        }
        MemorySegment copy = staging.take(data.byteSize()).copyFrom(data);
        return start(isend, copy.asSlice(0, data.byteSize()), to, tag).then(() -> staging.giveBack(copy));
    }

    @Override
    public Transfer receive(MemorySegment data, int from, int tag) {
        if (data.isNative()) {
            return start(irecv, data, from, tag);
        }
        MemorySegment copy = staging.take(data.byteSize());
        return start(irecv, copy.asSlice(0, data.byteSize()), from, tag).then(() -> {
            MemorySegment.copy(copy, 0, data, 0, data.byteSize());
            staging.giveBack(copy);
        });
    }

    @Override
    public synchronized void finish() {
        mpi.call(mpi.symbol("MPI_Finalize"), 0, 0, 0, 0);
    }

    /** Has the launcher end every process of the job. */
    public synchronized void abort(int exitStatus) {
        mpi.call(mpi.symbol("MPI_Abort"), mpi.world, exitStatus, 0, 0);
    }

    private synchronized Transfer start(MemorySegment function, MemorySegment data, int peer, int tag) {
        if (!data.scope().isAlive()) {
            throw new IllegalStateException("the buffer of a message has been freed");
        }
        MemorySegment request = spareRequests.isEmpty() ? Arena.global().allocate(JAVA_LONG) : spareRequests.pop();
        mpi.call(function, data.address(), data.byteSize(), mpi.byteType, peer, tag, mpi.world, request.address());
        boolean receiving = function.equals(irecv);
        return () -> poll(request, data, receiving);
    }

    private synchronized long poll(MemorySegment request, MemorySegment data, boolean receiving) {
        mpi.call(test, request.address(), result.address(), status.address(), 0);
        if (result.get(JAVA_INT, 0) == 0) {
            return Transfer.PENDING;
        }
        spareRequests.push(request);
        if (!receiving) {
            return data.byteSize();
        }
        mpi.call(getCount, status.address(), mpi.byteType, result.address(), 0);
        return result.get(JAVA_INT, 0);
    }
}
