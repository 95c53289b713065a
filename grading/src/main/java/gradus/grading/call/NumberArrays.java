package gradus.grading.call;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.util.stream.IntStream;

/** Arrays of any primitive type, for code that does not know which. */
public final class NumberArrays {

    private NumberArrays() {}

    /** The type of an array's elements. A scalar is its own element. */
    public static Class<?> elementOf(Class<?> type) {
        return type.isArray() ? type.componentType() : type;
    }

    public static int bytesOfElement(Class<?> type) {
        return switch (elementOf(type).getName()) {
            case "void" -> 0;
            case "boolean", "byte" -> 1;
            case "char", "short" -> 2;
            case "int", "float" -> 4;
            default -> 8;
        };
    }

    public static long bytes(Object array) {
        return (long) bytesOfElement(array.getClass()) * Array.getLength(array);
    }

    /** The array's own memory. Only of booleans is it a copy, with a byte for each. */
    public static MemorySegment memoryOf(Object array) {
        return switch (array) {
            case boolean[] flags -> {
                byte[] bytes = new byte[flags.length];
                IntStream.range(0, flags.length).forEach(at -> bytes[at] = (byte) (flags[at] ? 1 : 0));
                yield MemorySegment.ofArray(bytes);
            }
            case byte[] bytes -> MemorySegment.ofArray(bytes);
            case char[] chars -> MemorySegment.ofArray(chars);
            case short[] shorts -> MemorySegment.ofArray(shorts);
            case int[] ints -> MemorySegment.ofArray(ints);
            case long[] longs -> MemorySegment.ofArray(longs);
            case float[] floats -> MemorySegment.ofArray(floats);
            default -> MemorySegment.ofArray((double[]) array);
        };
    }

    /** Fills the array from the start of the memory. */
    public static void fill(Object array, MemorySegment memory) {
        if (array instanceof boolean[] flags) {
            IntStream.range(0, flags.length).forEach(at -> flags[at] = memory.get(JAVA_BYTE, at) != 0);
        } else {
            memoryOf(array).copyFrom(memory.asSlice(0, bytes(array)));
        }
    }

    /** A scalar becomes an array of one element. */
    public static Object asArray(Object value) {
        if (value.getClass().isArray()) {
            return value;
        }
        Object array = Array.newInstance(
                MethodType.methodType(value.getClass()).unwrap().returnType(), 1);
        Array.set(array, 0, value);
        return array;
    }

    /** A scalar is its own copy. */
    public static Object copyOf(Object value) {
        return value.getClass().isArray() ? copyOf(value, 0, Array.getLength(value)) : value;
    }

    static Object copyOf(Object array, int from, int to) {
        Object copy = Array.newInstance(array.getClass().getComponentType(), to - from);
        System.arraycopy(array, from, copy, 0, to - from);
        return copy;
    }
}
