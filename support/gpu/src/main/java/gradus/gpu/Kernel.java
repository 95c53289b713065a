package gradus.gpu;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;

/** A compiled {@code __global__} function on one GPU. */
public abstract class Kernel {
    private int sharedBytes;

    /** Each argument is the bytes of one of the kernel's parameters. */
    protected abstract void queue(GpuStream stream, Driver.Grid grid, List<byte[]> arguments);

    /** The contents of a {@code __constant__} or {@code __device__} variable of the kernel's file. */
    protected abstract byte[] variable(String name);

    /** Lets its launches have at least this much dynamic shared memory, if the driver must be asked for that. */
    protected void allowSharedBytes(int bytes) {}

    /** Gives each block of later launches this much dynamic shared memory, which may be more than the usual 48 KB. */
    public Kernel withSharedBytes(int bytes) {
        allowSharedBytes(bytes);
        sharedBytes = bytes;
        return this;
    }

    /**
     * Queues the kernel on a one-dimensional grid, the only dimension that reaches 2³¹−1 blocks. An argument is an
     * Integer, a Float, a Double, a Long (also for a device address), a {@link Struct} or a {@link Struct.Source}.
     */
    public void launch(GpuStream stream, long blocks, int threads, Object... arguments) {
        launch(stream, Dim3.of(Math.toIntExact(blocks)), Dim3.of(threads), arguments);
    }

    public void launch(GpuStream stream, Dim3 blocks, Dim3 threads, Object... arguments) {
        List<byte[]> bytes = Arrays.stream(arguments).map(Kernel::bytesOf).toList();
        queue(stream, new Driver.Grid(blocks, threads, sharedBytes), bytes);
    }

    /** Reads an {@code extern "C" __constant__} array or struct of ints from the kernel's file. */
    public int[] constants(String symbol) {
        return MemorySegment.ofArray(variable(symbol)).toArray(JAVA_INT_UNALIGNED);
    }

    private static byte[] bytesOf(Object argument) {
        return switch (argument) {
            case Integer value -> buffer(Integer.BYTES).putInt(value).array();
            case Long value -> buffer(Long.BYTES).putLong(value).array();
            case Float value -> buffer(Float.BYTES).putFloat(value).array();
            case Double value -> buffer(Double.BYTES).putDouble(value).array();
            case Struct.Source source -> source.toStruct().toBytes();
            case Struct struct -> struct.toBytes();
            default -> throw new IllegalArgumentException("a kernel cannot take a " + argument.getClass());
        };
    }

    private static ByteBuffer buffer(int bytes) {
        return ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }
}
