package gradus.grading.call;

import java.lang.foreign.MemorySegment;
import java.lang.reflect.Array;
import java.util.Map;
import java.util.Objects;

/** Arrays of any primitive number type, for code that does not know which. */
public final class NumberArrays {
    private static final Map<Class<?>, Integer> BYTES = Map.of(
            byte[].class, 1, short[].class, 2, int[].class, 4, long[].class, 8, float[].class, 4, double[].class, 8);

    private NumberArrays() {}

    public static boolean isOne(Class<?> type) {
        return BYTES.containsKey(type);
    }

    public static int bytesOfElement(Class<?> arrayType) {
        return Objects.requireNonNull(BYTES.get(arrayType));
    }

    /** The array's own memory, not a copy. */
    public static MemorySegment memoryOf(Object array) {
        return switch (array) {
            case byte[] bytes -> MemorySegment.ofArray(bytes);
            case short[] shorts -> MemorySegment.ofArray(shorts);
            case int[] ints -> MemorySegment.ofArray(ints);
            case long[] longs -> MemorySegment.ofArray(longs);
            case float[] floats -> MemorySegment.ofArray(floats);
            default -> MemorySegment.ofArray((double[]) array);
        };
    }

    public static Object copyOf(Object array) {
        return copyOf(array, 0, Array.getLength(array));
    }

    static Object copyOf(Object array, int from, int to) {
        Object copy = Array.newInstance(array.getClass().getComponentType(), to - from);
        System.arraycopy(array, from, copy, 0, to - from);
        return copy;
    }
}
