package gradus.grading.gpus;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import gradus.core.BadInputException;
import gradus.core.RunFailedException;
import gradus.core.UnavailableException;
import gradus.course.Device;
import gradus.cuda.matmul.ProductArgs;
import gradus.cuda.matmul.TiledKernel;
import gradus.gpu.DeviceArena;
import gradus.gpu.Gpu;
import gradus.gpu.Transfers;
import gradus.grading.child.ChildLoop.Mishap;
import gradus.grading.child.StudentCode;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** A {@link Device} for one product. It checks every argument, so no call of a student's can make the GPU fault. */
final class CheckedDevice implements Device, AutoCloseable {
    private static final int KEY_BYTES = 2 * Long.BYTES;

    /** The parent keeps the time limit. */
    private static final Duration PATIENCE = Duration.ofDays(1);

    private record Allocation(int gpu, long address, int floats) implements Buffer {}

    private final int number;
    private final TiledKernel kernel;
    private final KernelTimeline timeline;
    private final DeviceArena arena;
    private final Set<Allocation> allocations = new HashSet<>();
    private final long keys;
    private final MemorySegment keysOnHost;
    private long floatsLeft;

    CheckedDevice(int number, Gpu gpu, long mostFloats, KernelTimeline timeline) {
        this.number = number;
        this.timeline = timeline;
        floatsLeft = mostFloats;
        kernel = TiledKernel.load(gpu, "registers.cu", "registers");
        arena = new DeviceArena(gpu, PATIENCE);
        keys = arena.allocate("The search", KEY_BYTES);
        keysOnHost = arena.pin(KEY_BYTES);
        arena.stream().fill(keys, -1, KEY_BYTES / Integer.BYTES);
    }

    @Override
    public Buffer allocate(int floats) {
        if (floats < 0 || floats > floatsLeft) {
            throw broken("GPU " + number + " cannot allocate " + floats
                    + " floats. It has room for A, B and C, twice over.");
        }
        floatsLeft -= floats;
        int words = Math.max(1, floats);
        Allocation made = new Allocation(number, onGpu(() -> arena.allocate("A buffer", 4L * words)), floats);
        arena.stream().fill(made.address, Float.floatToRawIntBits(Float.NaN), words);
        allocations.add(made);
        return made;
    }

    @Override
    public void upload(float[] from, int offset, int count, Buffer to) {
        Objects.checkFromIndexSize(offset, count, from.length);
        long address = address(to, count, "The upload");
        transfer(transfers -> transfers.upload(from, offset, address, count));
    }

    @Override
    public void launch(Buffer a, Buffer b, Buffer c, int m, int n, int k, int firstIndex) {
        if (m < 0 || n < 1 || k < 1) {
            throw broken("A kernel cannot have m = " + m + ", n = " + n + " and k = " + k + ".");
        }
        long onA = address(a, (long) m * k, "The kernel's a"), onB = address(b, (long) k * n, "The kernel's b");
        long onC = address(c, (long) m * n, "The kernel's c");
        if (onC == onA || onC == onB) {
            throw broken("A kernel's c needs a buffer of its own, since some blocks read a and b while others write.");
        }
        if (m > 0) {
            kernel.multiply(arena.stream(), new ProductArgs(onA, onB, onC, keys, m, n, k, firstIndex, n));
            timeline.launched(number, (long) m * n * k);
        }
    }

    @Override
    public void download(Buffer from, float[] to, int offset, int count) {
        Objects.checkFromIndexSize(offset, count, to.length);
        long address = address(from, count, "The download");
        transfer(transfers -> transfers.download(address, to, offset, count));
    }

    /** The kernel's keys order as unsigned numbers, and the course's as signed ones. */
    @Override
    public long[] minima() {
        arena.stream().download(keys, keysOnHost);
        await();
        return Arrays.stream(keysOnHost.toArray(JAVA_LONG))
                .map(key -> key ^ Long.MIN_VALUE)
                .toArray();
    }

    @Override
    public void close() {
        arena.close();
    }

    /** No student's code has a part in such a failure: the GPU is full, busy or broken. */
    static <T> T onGpu(Supplier<T> call) {
        try {
            return call.get();
        } catch (RunFailedException | BadInputException e) {
            throw new UnavailableException(String.valueOf(e.getMessage()));
        }
    }

    private void transfer(Consumer<Transfers> start) {
        await();
        arena.transfer(start);
    }

    private void await() {
        arena.await("running the kernel");
        timeline.awaited(number);
    }

    private long address(Buffer buffer, long floats, String use) {
        if (!(buffer instanceof Allocation given) || (given.gpu == number && !allocations.contains(given))) {
            throw broken(use + " is given a buffer that was not allocated in this call of multiply.");
        }
        if (given.gpu != number) {
            throw broken(use + " on GPU " + number + " is given a buffer of GPU " + given.gpu
                    + ". Each GPU needs its own copy.");
        }
        if (floats > given.floats) {
            throw broken(use + " needs " + floats + " floats, but its buffer has " + given.floats + ".");
        }
        return given.address;
    }

    /** With the lines of the student's code that made the call. */
    private static Mishap broken(String rule) {
        return new Mishap(rule + StudentCode.describe(new Throwable()).replaceFirst(".*", ""), false);
    }
}
