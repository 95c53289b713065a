package gradus.grading.problem;

import gradus.grading.call.NumberArrays;
import java.lang.reflect.Array;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * The first argument, or else the result, in which an answer differs from the reference's.
 *
 * @param position among the arguments; the result comes after them
 * @param allowed the error that an element may have
 */
record Difference(int position, Object expected, Object actual, double allowed) {
    /** The tolerance is a share of each array's largest magnitude, so that a cell near zero is not held to more. */
    static Optional<Difference> first(List<Object> expected, List<Object> actual, double tolerance) {
        for (int at = 0; at < expected.size(); at++) {
            Object right = NumberArrays.asArray(expected.get(at)), given = NumberArrays.asArray(actual.get(at));
            if (!Objects.deepEquals(right, given)) {
                double largest = IntStream.range(0, Array.getLength(right))
                        .mapToDouble(index -> Math.abs(real(right, index)))
                        .filter(Double::isFinite)
                        .max()
                        .orElse(0);
                Difference found = new Difference(at, right, given, tolerance * largest);
                if (!found.lengthsAgree() || found.wrong().findAny().isPresent()) {
                    return Optional.of(found);
                }
            }
        }
        return Optional.empty();
    }

    boolean lengthsAgree() {
        return Array.getLength(expected) == Array.getLength(actual);
    }

    /** The indices, in rising order. NaN equals NaN, and -0.0 equals 0.0. */
    IntStream wrong() {
        return IntStream.range(0, Math.min(Array.getLength(expected), Array.getLength(actual)))
                .filter(at -> !(Math.abs(real(expected, at) - real(actual, at)) <= allowed)
                        && !Array.get(expected, at).equals(Array.get(actual, at)));
    }

    /** NaN for anything but a float or a double, which thus gets no tolerance. */
    private static double real(Object array, int at) {
        return switch (array) {
            case float[] floats -> floats[at];
            case double[] doubles -> doubles[at];
            default -> Double.NaN;
        };
    }
}
