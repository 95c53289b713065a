package gradus.grading.cuda;

import gradus.core.BadInputException;
import gradus.core.RunFailedException;
import gradus.core.UnavailableException;
import gradus.gpu.DeviceArena;
import gradus.gpu.Gpu;
import gradus.grading.call.Invocation;
import gradus.grading.call.NumberArrays;
import gradus.grading.call.Signature.Parameter;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * A call's arrays on the GPU, each between two guards of NaN. The GPU itself misses most short overruns. With the
 * guards, a stray read that reaches a sum spoils it, and a stray write is found afterwards. The simulated GPU gets no
 * guards, since it checks every access.
 */
final class GuardedArrays implements AutoCloseable {
    /** The parent keeps the time limit, and ends an endless kernel by ending this process. */
    private static final Duration PATIENCE = Duration.ofDays(1);

    private static final int[] GUARD =
            IntStream.generate(() -> 0x7fc06a2d).limit(1 << 14).toArray();

    private record Operand(String name, Object host, long start) {}

    private final DeviceArena arena;
    private final MemorySegment guard;
    private final MemorySegment staging;
    private final List<Operand> operands = new ArrayList<>();

    /** Uploads the arrays. No kernel has a part in this, so a GPU that is full, busy or broken withholds the points. */
    GuardedArrays(Gpu gpu, Invocation call, Function<Parameter, String> naming) {
        List<Parameter> parameters = call.signature().parameters();
        int[] arrays = IntStream.range(0, parameters.size())
                .filter(at -> parameters.get(at).type().isArray())
                .toArray();
        guard = MemorySegment.ofArray(gpu.isSimulated() ? new int[0] : GUARD);
        try {
            arena = new DeviceArena(gpu, PATIENCE);
            staging = arena.pin(IntStream.of(arrays)
                    .mapToLong(at -> guardedBytes(call.arguments().get(at)))
                    .reduce(1, Math::max));
            for (int at : arrays) {
                upload(naming.apply(parameters.get(at)), call.arguments().get(at));
            }
        } catch (RunFailedException | BadInputException e) {
            throw new UnavailableException(String.valueOf(e.getMessage()));
        }
    }

    DeviceArena arena() {
        return arena;
    }

    long address(int index) {
        return operands.get(index).start + guard.byteSize();
    }

    /** Brings all the arrays back, and says where a guard was overwritten, if one was. */
    Optional<String> fetch() {
        long guardBytes = guard.byteSize();
        for (Operand each : operands.reversed()) {
            long bytes = guardedBytes(each.host);
            if (bytes > 0) {
                arena.stream().download(each.start, staging.asSlice(0, bytes));
                arena.await("downloading");
            }
            NumberArrays.fill(each.host, staging.asSlice(guardBytes));
            if (staging.asSlice(bytes - guardBytes, guardBytes).mismatch(guard) >= 0) {
                return Optional.of("past the end of " + each.name);
            }
            if (staging.asSlice(0, guardBytes).mismatch(guard) >= 0) {
                return Optional.of("before the start of " + each.name);
            }
        }
        return Optional.empty();
    }

    @Override
    public void close() {
        arena.close();
    }

    private void upload(String name, Object array) {
        long bytes = guardedBytes(array), start = arena.allocate(name, Math.max(1, bytes));
        operands.add(new Operand(name, array, start));
        staging.copyFrom(guard);
        staging.asSlice(guard.byteSize()).copyFrom(NumberArrays.memoryOf(array));
        staging.asSlice(bytes - guard.byteSize()).copyFrom(guard);
        if (bytes > 0) {
            arena.stream().upload(staging.asSlice(0, bytes), start);
            arena.await("uploading");
        }
    }

    private long guardedBytes(Object array) {
        return NumberArrays.bytes(array) + 2 * guard.byteSize();
    }
}
