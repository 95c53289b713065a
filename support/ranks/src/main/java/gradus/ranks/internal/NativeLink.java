package gradus.ranks.internal;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;

import gradus.core.UnavailableException;
import gradus.platform.NativeLibrary;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;

/**
 * {@code MPI_Isend}, {@code MPI_Irecv} and {@code MPI_Test} of Open MPI or MPICH. One per process; any thread may use it.
 *
 * <p>A handle is a pointer in one library and an int in the other, but on 64-bit Linux and macOS either travels in a
 * register, and a function ignores arguments that it does not have. So one signature serves all.
 */
public final class NativeLink implements Link {
    private static final MethodHandle CALL = Linker.nativeLinker()
            .downcallHandle(FunctionDescriptor.of(
                    JAVA_INT, Collections.nCopies(7, JAVA_LONG).toArray(MemoryLayout[]::new)));

    /** Network libraries otherwise take over the signals that the JVM raises in normal running, such as SIGSEGV. */
    private static final Map<String, String> LEAVE_SIGNALS_ALONE =
            Map.of("UCX_HANDLE_ERRORS", "none", "HFI_NO_BACKTRACE", "1", "IPATH_NO_BACKTRACE", "1");

    private static final int THREAD_SERIALIZED = 2;

    /** Room for any name or error text that MPI writes. */
    private static final int TEXT_BYTES = 1024;

    /** Larger than the {@code MPI_Status} of either library. */
    private static final int STATUS_BYTES = 64;

    // The handles MPI_COMM_WORLD and MPI_BYTE.
    public final long world;
    public final long byteType;

    private final NativeLibrary mpi;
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
        Arena text = Arena.ofAuto();
        LEAVE_SIGNALS_ALONE.forEach((name, value) ->
                NativeLibrary.LIBC.call("setenv", text.allocateFrom(name), text.allocateFrom(value), 0));
        mpi = NativeLibrary.open(library.toString())
                .orElseThrow(() ->
                        new UnavailableException(library + " cannot be loaded. Load its module, or reinstall it."));
        boolean openMpi = flavor == MpiInstallation.Flavor.OPEN_MPI;
        world = openMpi ? mpi.symbol("ompi_mpi_comm_world").address() : 0x44000000;
        byteType = openMpi ? mpi.symbol("ompi_mpi_byte").address() : 0x4c00010d;
        long errorsReturn = openMpi ? mpi.symbol("ompi_mpi_errors_return").address() : 0x54000001;
        isend = mpi.symbol("MPI_Isend");
        irecv = mpi.symbol("MPI_Irecv");
        test = mpi.symbol("MPI_Test");
        getCount = mpi.symbol("MPI_Get_count");
        call("MPI_Init_thread", MemorySegment.NULL, MemorySegment.NULL, THREAD_SERIALIZED, result);
        if (result.get(JAVA_INT, 0) < THREAD_SERIALIZED) {
            throw new IllegalStateException(library + " was built without support for threads");
        }
        call("MPI_Comm_set_errhandler", world, errorsReturn);
        call("MPI_Comm_rank", world, result);
        rank = result.get(JAVA_INT, 0);
        call("MPI_Comm_size", world, result);
        size = result.get(JAVA_INT, 0);
    }

    /** Calls a function by its name, and throws unless it succeeds. Handles are longs, and pointers are segments. */
    public synchronized void call(String function, Object... arguments) {
        check(mpi.call(function, arguments));
    }

    public int rank() {
        return rank;
    }

    public int size() {
        return size;
    }

    @Override
    public synchronized String host() {
        MemorySegment name = Arena.ofAuto().allocate(TEXT_BYTES);
        call("MPI_Get_processor_name", name, result);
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
    public void finish() {
        call("MPI_Finalize");
    }

    /** Has the launcher end every process of the job. */
    public void abort(int exitStatus) {
        call("MPI_Abort", world, exitStatus);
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
        callFast(function, data.address(), data.byteSize(), byteType, peer, tag, world, request.address());
        boolean receiving = function.equals(irecv);
        return () -> poll(request, data, receiving);
    }

    private synchronized long poll(MemorySegment request, MemorySegment data, boolean receiving) {
        callFast(test, request.address(), result.address(), status.address(), 0, 0, 0, 0);
        if (result.get(JAVA_INT, 0) == 0) {
            return Transfer.PENDING;
        }
        spareRequests.push(request);
        if (!receiving) {
            return data.byteSize();
        }
        callFast(getCount, status.address(), byteType, result.address(), 0, 0, 0, 0);
        return result.get(JAVA_INT, 0);
    }

    /** As {@link #call} with no look-up and no boxing, for the functions that every message needs. */
    private void callFast(MemorySegment function, long a, long b, long c, long d, long e, long f, long g) {
        int error;
        try {
            error = (int) CALL.invokeExact(function, a, b, c, d, e, f, g);
        } catch (Throwable failure) {
            throw new IllegalStateException("a native call failed", failure);
        }
        check(error);
    }

    private void check(int error) {
        if (error != 0) {
            MemorySegment text = Arena.ofAuto().allocate(TEXT_BYTES);
            mpi.call("MPI_Error_string", error, text, result);
            throw new IllegalStateException("MPI reports: " + text.getString(0));
        }
    }
}
