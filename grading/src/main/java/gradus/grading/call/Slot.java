package gradus.grading.call;

import java.lang.foreign.MemorySegment;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;

/** The place of one argument, or of the result, in the memory that the parent and the child share. */
record Slot(Class<?> type, int length, long offset) {
    /** One for each parameter and a last one for the result, each with room for so many elements. */
    static List<Slot> all(Signature signature, List<Integer> lengths) {
        List<Class<?>> types = new ArrayList<>(signature.type().parameterList());
        types.add(signature.returns());
        List<Slot> slots = new ArrayList<>();
        for (int index = 0; index < types.size(); index++) {
            long offset = index == 0 ? 0 : Math.ceilDiv(slots.getLast().end(), Long.BYTES) * Long.BYTES;
            slots.add(new Slot(types.get(index), lengths.get(index), offset));
        }
        return slots;
    }

    long end() {
        return type == void.class ? offset : offset + (long) length * NumberArrays.bytesOfElement(arrayType());
    }

    MemorySegment in(MemorySegment exchange) {
        return exchange.asSlice(offset, end() - offset);
    }

    /** As much of the value as fits. */
    void write(Object value, MemorySegment exchange) {
        MemorySegment elements = NumberArrays.memoryOf(NumberArrays.asArray(value));
        in(exchange).copyFrom(elements.asSlice(0, Math.min(elements.byteSize(), end() - offset)));
    }

    /** A boxed scalar, or a new array of so many elements, if there is room for them. */
    Object read(int count, MemorySegment exchange) {
        Object array = Array.newInstance(arrayType().componentType(), type.isArray() ? Math.min(count, length) : 1);
        NumberArrays.fill(array, in(exchange));
        return type.isArray() ? array : Array.get(array, 0);
    }

    boolean holds(Object value, MemorySegment exchange) {
        return in(exchange).mismatch(NumberArrays.memoryOf(NumberArrays.asArray(value))) < 0;
    }

    private Class<?> arrayType() {
        return type.isArray() ? type : type.arrayType();
    }
}
