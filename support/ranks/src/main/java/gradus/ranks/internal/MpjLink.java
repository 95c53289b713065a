package gradus.ranks.internal;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** {@code Isend}, {@code Irecv} and {@code Test} of MPJ Express's {@code MPI.COMM_WORLD}, by reflection. */
public final class MpjLink implements Link {
    /** MPJ adds a header, rounds its direct buffers up to a power of two and never frees them. */
    private static final int PIECE_BYTES = (1 << 20) - 1024;

    private final Object world;
    private final Object byteType;
    private final Method isend;
    private final Method irecv;
    private final Method test;
    private final Method getCount;

    /** Calls {@code MPI.Init} with a rank, the device's configuration and the device's name. */
    public MpjLink(ClassLoader loader, int rank, String configuration, String device) {
        try {
            Class<?> mpi = loader.loadClass("mpi.MPI");
            Class<?> comm = loader.loadClass("mpi.Comm");
            Class<?> datatype = loader.loadClass("mpi.Datatype");
            Class<?>[] message = {Object.class, int.class, int.class, datatype, int.class, int.class};
            isend = comm.getMethod("Isend", message);
            irecv = comm.getMethod("Irecv", message);
            test = loader.loadClass("mpi.Request").getMethod("Test");
            getCount = loader.loadClass("mpi.Status").getMethod("Get_count", datatype);
            Object arguments = new String[] {Integer.toString(rank), configuration, device};
            call(mpi.getMethod("Init", String[].class), null, arguments);
            world = mpi.getField("COMM_WORLD").get(null);
            byteType = mpi.getField("BYTE").get(null);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("this is not MPJ Express 0.44: " + e, e);
        }
    }

    @Override
    public long pieceBytes() {
        return PIECE_BYTES;
    }

    @Override
    public Transfer send(MemorySegment data, int to, int tag) {
        byte[] bytes = data.toArray(ValueLayout.JAVA_BYTE);
        Object request = call(isend, world, bytes, 0, bytes.length, byteType, to, tag);
        return () -> call(test, request) == null ? Transfer.PENDING : data.byteSize();
    }

    @Override
    public Transfer receive(MemorySegment data, int from, int tag) {
        byte[] bytes = new byte[(int) data.byteSize()];
        Object request = call(irecv, world, bytes, 0, bytes.length, byteType, from, tag);
        Transfer arrival = () -> {
            Object status = call(test, request);
            return status == null ? Transfer.PENDING : (int) Objects.requireNonNull(call(getCount, status, byteType));
        };
        return arrival.then(() -> data.copyFrom(MemorySegment.ofArray(bytes)));
    }

    private static @Nullable Object call(Method method, @Nullable Object target, Object... arguments) {
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException e) {
            throw new IllegalStateException("MPJ's " + method.getName() + " failed: " + e.getCause(), e);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
    }
}
