package gradus.grading.call;

import java.lang.reflect.Array;
import java.util.List;

/**
 * One call of the method that students write.
 *
 * @param arguments boxed numbers and arrays, one for each parameter
 * @param size the dimensions of the case
 * @param work the operations that the problem needs
 * @param workers the threads or ranks to use, or {@link #SEQUENTIAL}
 */
public record Invocation(Signature signature, List<Object> arguments, List<Integer> size, long work, int workers) {
    /** Asks for the submission's method without the last parameter if it has one, and otherwise for one worker. */
    public static final int SEQUENTIAL = 0;

    public Invocation with(List<Object> otherArguments) {
        return new Invocation(signature, otherArguments, size, work, workers);
    }

    /** Of all the arrays together. */
    public long cells() {
        return arguments.stream()
                .filter(each -> each.getClass().isArray())
                .mapToLong(Array::getLength)
                .sum();
    }
}
