package gradus.grading.call;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.SegmentAllocator;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongFunction;
import java.util.stream.IntStream;

/** The place of one argument, or of the result, in the memory that the parent and the child share. */
record Slot(Class<?> type, int length, MemorySegment memory) {
    /**
     * One for each parameter and a last one for the result, each with room for so many elements.
     *
     * @param exchange gives the shared memory, of at least so many bytes
     */
    static List<Slot> all(Signature signature, List<Integer> lengths, LongFunction<MemorySegment> exchange) {
        List<Class<?>> types = new ArrayList<>(signature.type().parameterList());
        types.add(signature.returns());
        long[] bytes = new long[types.size()];
        Arrays.setAll(bytes, at -> (long) lengths.get(at) * NumberArrays.bytesOfElement(types.get(at)));
        MemorySegment all = exchange.apply(Arrays.stream(bytes).sum() + (long) Long.BYTES * bytes.length);
        SegmentAllocator next = SegmentAllocator.slicingAllocator(all);
        return IntStream.range(0, bytes.length)
                .mapToObj(at -> new Slot(types.get(at), lengths.get(at), next.allocate(bytes[at], Long.BYTES)))
                .toList();
    }

    /** As much of the value as fits. */
    void write(Object value) {
        MemorySegment elements = NumberArrays.memoryOf(NumberArrays.asArray(value));
        memory.copyFrom(elements.asSlice(0, Math.min(elements.byteSize(), memory.byteSize())));
    }

    /** A boxed scalar, or a new array of so many elements, if there is room for them. */
    Object read(int count) {
        Object array = Array.newInstance(NumberArrays.elementOf(type), type.isArray() ? Math.min(count, length) : 1);
        NumberArrays.fill(array, memory);
        return type.isArray() ? array : Array.get(array, 0);
    }

    boolean holds(Object value) {
        return memory.mismatch(NumberArrays.memoryOf(NumberArrays.asArray(value))) < 0;
    }
}
