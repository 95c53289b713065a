package gradus.grading.mpj;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** One call of MPJ's, as the submission made it. */
record MpjCall(String name, List<@Nullable Object> arguments) {
    /** The values of {@code MPI.ANY_SOURCE} and {@code MPI.ANY_TAG}. */
    static final int ANY = -2;

    /** After the buffer, the offset, the count and the datatype. A Sendrecv has its destination here. */
    private static final int PEER = 4;

    /** The outermost of MPJ's methods on a stack, which is the one that the student called. Empty if there is none. */
    static String nameIn(StackTraceElement[] stack) {
        return Arrays.stream(stack)
                .filter(frame -> frame.getClassName().startsWith("mpi."))
                .map(StackTraceElement::getMethodName)
                .reduce("", (_, outer) -> outer);
    }

    /** The count times the size of its datatype. Of two counts it takes the first, and of an array of counts none. */
    long elements() {
        for (int index = 1; index < arguments.size(); index++) {
            Object type = arguments.get(index);
            if (arguments.get(index - 1) instanceof Integer count && isDatatype(type)) {
                return (long) count * size(Objects.requireNonNull(type));
            }
        }
        return 0;
    }

    /** Empty for a collective, and for {@code ANY_TAG}. */
    OptionalInt tag() {
        return MpjApi.POINT_TO_POINT.contains(name) && number(PEER + 1) != ANY
                ? OptionalInt.of(number(PEER + 1))
                : OptionalInt.empty();
    }

    /** Such as "Send to rank 1 with tag 7", or "Bcast with root 0". */
    String describe() {
        int last = arguments.size() - 1;
        return name
                + (MpjApi.sends(name) ? " to " + address(PEER) : "")
                + (MpjApi.sends(name) && MpjApi.receives(name) ? " and" : "")
                + (MpjApi.receives(name) || name.endsWith("robe") ? " from " + address(last - 1) : "")
                + (MpjApi.ROOTED.contains(name) ? " with root " + number(last) : "");
    }

    private String address(int index) {
        int rank = number(index), tag = number(index + 1);
        return (rank == ANY ? "any rank" : "rank " + rank) + " with " + (tag == ANY ? "any tag" : "tag " + tag);
    }

    private int number(int index) {
        return (Integer) Objects.requireNonNull(arguments.get(index));
    }

    /** Each rank has its own class Datatype, so only the name can tell. */
    private static boolean isDatatype(@Nullable Object argument) {
        Class<?> type = argument == null ? null : argument.getClass();
        while (type != null && !type.getName().equals("mpi.Datatype")) {
            type = type.getSuperclass();
        }
        return type != null;
    }

    private static int size(Object datatype) {
        try {
            return (Integer) datatype.getClass().getMethod("Size").invoke(datatype);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }
}
