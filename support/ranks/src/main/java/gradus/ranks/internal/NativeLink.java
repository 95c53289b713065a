package gradus.ranks.internal;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;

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

    /**
     * Off-heap stand-ins for arrays, which the garbage collector may move while MPI holds their address. They are kept by
     * size for reuse, since touching fresh pages costs more than the copy.
     */
    private final Map<Long, Deque<MemorySegment>> spareBuffers = new HashMap<>();

    private final int rank;
    private final int size;

    /** Loads the library and joins the job. */
    NativeLink(MpiInstallation.Flavor flavor, Path library) {
        mpi = new MpiLibrary(flavor, library);
        isend = mpi.symbol("MPI_Isend");
        irecv = mpi.symbol("MPI_Irecv");
        test = mpi.symbol("MPI_Test");
        getCount = mpi.symbol("MPI_Get_count");
        mpi.call("MPI_Init_thread", MemorySegment.NULL, MemorySegment.NULL, THREAD_SERIALIZED, result);
        if (result.get(JAVA_INT, 0) < THREAD_SERIALIZED) {
            throw new IllegalStateException(library + " was built without support for threads");
        }
        mpi.call("MPI_Comm_set_errhandler", mpi.world, mpi.errorsReturn);
        mpi.call("MPI_Comm_rank", mpi.world, result);
        rank = result.get(JAVA_INT, 0);
        mpi.call("MPI_Comm_size", mpi.world, result);
        size = result.get(JAVA_INT, 0);
    }

    /** Whoever calls it holds this link's lock. */
    public MpiLibrary library() {
        return mpi;
    }

    public int rank() {
        return rank;
    }

    public int size() {
        return size;
    }

    @Override
    public synchronized String host() {
        MemorySegment name = Arena.ofAuto().allocate(MpiLibrary.TEXT_BYTES);
        mpi.call("MPI_Get_processor_name", name, result);
        return name.getString(0);
    }

    @Override
    public Transfer send(MemorySegment data, int to, int tag) {
        if (data.isNative()) {
            return start(isend, data, to, tag);
        }
        MemorySegment copy = takeBuffer(data.byteSize()).copyFrom(data);
        return start(isend, copy.asSlice(0, data.byteSize()), to, tag).then(() -> giveBack(copy));
    }

    @Override
    public Transfer receive(MemorySegment data, int from, int tag) {
        if (data.isNative()) {
            return start(irecv, data, from, tag);
        }
        MemorySegment copy = takeBuffer(data.byteSize());
        return start(irecv, copy.asSlice(0, data.byteSize()), from, tag).then(() -> {
            MemorySegment.copy(copy, 0, data, 0, data.byteSize());
            giveBack(copy);
        });
    }

    @Override
    public synchronized void finish() {
        mpi.call("MPI_Finalize");
    }

    /** Has the launcher end every process of the job. */
    public synchronized void abort(int exitStatus) {
        mpi.call("MPI_Abort", mpi.world, exitStatus);
    }

    private synchronized MemorySegment takeBuffer(long bytes) {
        long capacity = Long.highestOneBit(Math.max(bytes, Long.BYTES) * 2 - 1);
        MemorySegment spare =
                spareBuffers.computeIfAbsent(capacity, _ -> new ArrayDeque<>()).poll();
        return spare != null ? spare : Arena.global().allocate(capacity, Long.BYTES);
    }

    private synchronized void giveBack(MemorySegment buffer) {
        requireNonNull(spareBuffers.get(buffer.byteSize())).push(buffer);
    }

    private synchronized Transfer start(MemorySegment function, MemorySegment data, int peer, int tag) {
        if (!data.scope().isAlive()) {
            throw new IllegalStateException("the buffer of a message has been freed");
        }
        MemorySegment request = spareRequests.isEmpty() ? Arena.global().allocate(JAVA_LONG) : spareRequests.pop();
        mpi.callFast(function, data.address(), data.byteSize(), mpi.byteType, peer, tag, mpi.world, request.address());
        boolean receiving = function.equals(irecv);
        return () -> poll(request, data, receiving);
    }

    private synchronized long poll(MemorySegment request, MemorySegment data, boolean receiving) {
        mpi.callFast(test, request.address(), result.address(), status.address(), 0, 0, 0, 0);
        if (result.get(JAVA_INT, 0) == 0) {
            return Transfer.PENDING;
        }
        spareRequests.push(request);
        if (!receiving) {
            return data.byteSize();
        }
        mpi.callFast(getCount, status.address(), mpi.byteType, result.address(), 0, 0, 0, 0);
        return result.get(JAVA_INT, 0);
    }
}
