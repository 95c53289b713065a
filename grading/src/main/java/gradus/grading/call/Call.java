package gradus.grading.call;

import static java.util.stream.Collectors.joining;

import gradus.grading.sandbox.Child;
import gradus.platform.ChildOutput;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.lang3.function.Failable;
import org.jspecify.annotations.Nullable;

/**
 * The parent's side of one call, which {@link CallChild} answers.
 *
 * @param resultRoom the elements of a returned array that are fetched
 */
public record Call(Invocation invocation, Copies copies, int resultRoom) {
    /**
     * What a child made of the call. The arrays are the parent's own copies, which the child cannot reach.
     *
     * @param arguments as the call left them
     * @param result null if the method returned null or nothing. An array is cut off after {@code resultRoom} elements
     * @param intact whether it left alone the arrays that are not outputs
     * @param late whether an output changed after the call had returned
     */
    public record Reply(
            Call call, List<Object> arguments, @Nullable Object result, boolean intact, boolean late, double seconds) {
        /** The arguments, and then the result if there is one. */
        public List<Object> values() {
            return Stream.concat(arguments.stream(), Stream.ofNullable(result)).toList();
        }
    }

    /** Throws SubmissionFailure if the child throws or passes a limit. */
    public Reply make(Child child) {
        List<Slot> slots = slots(child);
        ChildOutput.Answer answer = run(child, slots);
        boolean timed = copies == Copies.TIMED;
        String state = timed ? "" : child.call(CallChild.FINISH).text();
        List<Object> arguments = new ArrayList<>(invocation.arguments());
        invocation
                .signature()
                .arrays(true)
                .forEach(at -> arguments.set(at, slots.get(at).read(Integer.MAX_VALUE)));
        boolean returned =
                invocation.signature().returns() != void.class && answer.text().matches("\\d{1,9}");
        Object result = returned ? slots.getLast().read(Integer.parseInt(answer.text())) : null;
        if (timed) {
            state = child.call(CallChild.FINISH).text();
        }
        boolean late = state.equals(CallChild.LATE) || (timed && !holds(arguments, slots));
        return new Reply(this, arguments, result, !state.equals(CallChild.CHANGED), late, answer.seconds());
    }

    /** The seconds of the call, whose answer is not looked at. */
    double time(Child child) {
        return run(child, slots(child)).seconds();
    }

    /** Whether an output has changed after a pause. The reply must be the child's latest. */
    boolean changesLater(Reply reply, Child child) {
        Failable.run(() -> Thread.sleep(50));
        return child.call(CallChild.FINISH).text().equals(CallChild.LATE) || !holds(reply.arguments, slots(child));
    }

    private ChildOutput.Answer run(Child child, List<Slot> slots) {
        for (int at = 0; at < invocation.arguments().size(); at++) {
            slots.get(at).write(invocation.arguments().get(at));
        }
        child.call(
                CallChild.PREPARE,
                copies.name(),
                invocation.signature().encode(),
                spaced(slots.stream().map(Slot::length).toList()),
                spaced(invocation.size()),
                String.valueOf(invocation.work()),
                String.valueOf(invocation.workers()));
        return child.call(CallChild.RUN);
    }

    private boolean holds(List<Object> arguments, List<Slot> slots) {
        return invocation.signature().arrays(true).allMatch(at -> slots.get(at).holds(arguments.get(at)));
    }

    private List<Slot> slots(Child child) {
        Stream<Integer> lengths =
                invocation.arguments().stream().map(NumberArrays::asArray).map(Array::getLength);
        return Slot.all(
                invocation.signature(),
                Stream.concat(lengths, Stream.of(resultRoom)).toList(),
                child::exchange);
    }

    private static String spaced(List<Integer> numbers) {
        return numbers.stream().map(String::valueOf).collect(joining(" "));
    }
}
