package gradus.grading.call;

import gradus.grading.child.ChildLoop;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The child's side of a {@link Call}. The shared memory holds the arguments and the result. A call takes three
 * requests, of which the parent times the second:
 *
 * <ul>
 *   <li>{@code prepare} makes new arrays.
 *   <li>{@code run} calls the method, and answers with the length of its result. With {@link Copies#TIMED} it also
 *       copies the inputs in and the outputs out, so that nothing outside the clock can count.
 *   <li>{@code finish} copies the outputs out, and tells whether an input has changed or an output came late.
 * </ul>
 */
public final class CallChild implements ChildLoop.Handler {
    static final String PREPARE = "prepare", RUN = "run", FINISH = "finish", CHANGED = "changed", LATE = "late";

    /** Of each output. They take some tens of microseconds. */
    private static final int SAMPLES = 512;

    private final Callee callee;
    private final List<byte[]> spacers = new ArrayList<>();
    private Copies copies = Copies.TIMED;
    private List<Slot> slots = List.of();
    private List<Object> arguments = List.of(), atReturn = List.of();
    private int[] inputs = {}, outputs = {};
    private int sampleShift;
    private @Nullable Object result;

    private CallChild(Callee callee) {
        this.callee = callee;
    }

    /** Never returns. */
    public static void serve(Callee callee) throws IOException, InterruptedException {
        ChildLoop.serve(new CallChild(callee));
    }

    @Override
    public String answer(List<String> words, MemorySegment exchange) throws Throwable {
        return switch (words.getFirst()) {
            case PREPARE -> prepare(words, exchange);
            case RUN -> run();
            case FINISH -> finish();
            default -> callee.answer(words);
        };
    }

    private String prepare(List<String> words, MemorySegment exchange) throws Throwable {
        copies = Copies.valueOf(words.get(1));
        Signature signature = Signature.decode(words.get(2));
        slots = Slot.all(signature, numbers(words.get(3)), _ -> exchange);
        inputs = signature.arrays(false).toArray();
        outputs = signature.arrays(true).toArray();
        sampleShift = ThreadLocalRandom.current().nextInt(Integer.MAX_VALUE);
        result = null;
        spacers.clear();
        arguments = new ArrayList<>();
        for (Slot slot : slots.subList(0, slots.size() - 1)) {
            // Speed depends on where an array starts within a cache line. A new place for each call averages that out.
            spacers.add(new byte[ThreadLocalRandom.current().nextInt(4096)]);
            Class<?> element = slot.type().componentType();
            arguments.add(element != null ? Array.newInstance(element, slot.length()) : slot.read(1));
        }
        copyIn(outputs);
        if (copies != Copies.TIMED) {
            copyIn(inputs);
        }
        callee.load(new Invocation(
                signature,
                arguments,
                numbers(words.get(4)),
                Long.parseLong(words.get(5)),
                Integer.parseInt(words.get(6))));
        return "";
    }

    private String run() throws Throwable {
        if (copies == Copies.TIMED) {
            copyIn(inputs);
        }
        Object returned = callee.run();
        result = returned;
        atReturn = sample();
        if (copies == Copies.TIMED) {
            copyOut();
        }
        return returned == null ? "" : String.valueOf(Array.getLength(NumberArrays.asArray(returned)));
    }

    private String finish() throws Throwable {
        callee.fetch();
        copyOut();
        boolean intact = IntStream.of(inputs).allMatch(at -> slots.get(at).holds(arguments.get(at)));
        return !intact ? CHANGED : sample().equals(atReturn) ? "" : LATE;
    }

    /** Evenly spread elements of the outputs, where no copy of them is made on the clock. */
    private List<Object> sample() {
        List<Object> elements = new ArrayList<>();
        if (copies == Copies.UNTIMED) {
            for (int at : outputs) {
                sample(arguments.get(at), elements);
            }
            if (result != null) {
                sample(NumberArrays.asArray(result), elements);
            }
        }
        return elements;
    }

    private void sample(Object array, List<Object> elements) {
        int length = Array.getLength(array), stride = length / SAMPLES + 1;
        for (long at = sampleShift % stride; at < length; at += stride) {
            elements.add(Array.get(array, (int) at));
        }
    }

    private void copyIn(int[] arrays) {
        for (int at : arrays) {
            NumberArrays.fill(arguments.get(at), slots.get(at).memory());
        }
    }

    private void copyOut() {
        for (int at : outputs) {
            slots.get(at).write(arguments.get(at));
        }
        if (result != null) {
            slots.getLast().write(result);
        }
    }

    private static List<Integer> numbers(String spaced) {
        return Stream.of(spaced.split(" ", -1)).map(Integer::valueOf).toList();
    }
}
