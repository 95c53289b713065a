package gradus.grading.ring;

import gradus.course.Exchange;
import gradus.course.Exchange.Layer;
import gradus.course.Exchange.Tokens;
import gradus.course.Node;
import gradus.course.Ranks;
import gradus.course.Ring;
import gradus.course.SharedMemory;
import gradus.grading.child.ChildLoop;
import gradus.grading.child.ChildLoop.Refusal;
import gradus.grading.child.RankCode;
import gradus.grading.instrument.Instrumenter;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Answers the requests that {@link RingCodec} lists. The arguments are the folder of classes and the entry class. */
public final class RingChild implements ChildLoop.Handler {
    public static final List<Class<?>> PROVIDED =
            List.of(Exchange.class, SharedMemory.class, Node.class, Ring.class, Ranks.class);

    /** What an id holds until it is written. */
    static final int UNWRITTEN = Integer.MIN_VALUE;

    private static final MethodType CONSTRUCTOR =
            MethodType.methodType(Exchange.class, Layer.class, SharedMemory.class);

    /** One rank's code and arrays, for the latest layer. */
    private final class Rank {
        final int number;
        final MethodHandle constructor;
        final Tokens mine, received;

        @Nullable
        Exchange exchange;

        int rows;
        float[] results = {}, out = {};

        Rank(int number, Tokens mine, int room) {
            this.number = number;
            this.mine = mine;
            constructor = constructor(number);
            int slots = room * layer.topK();
            received = new Tokens(unwritten(room * layer.hidden()), new int[slots], unwritten(slots));
            Arrays.fill(received.experts(), UNWRITTEN);
        }

        void dispatch() throws Throwable {
            SharedMemory memory = watched ? SlotWatch.watching(node.memory(number)) : node.memory(number);
            exchange = (Exchange) constructor.invokeExact(layer, memory);
            rows = exchange.dispatch(mine.values().length / layer.hidden(), mine, received);
        }

        void combine() {
            Objects.requireNonNull(exchange).combine(results, out);
        }
    }

    private final RankCode plainCode, watchedCode;
    private final String entry;
    private final List<Rank> ranks = new ArrayList<>();
    private Layer layer = new Layer(1, 1, 1, 1);
    private boolean watched;
    private Node node = new Node(layer, 1, false);

    private RingChild(Path classes, String entry) {
        plainCode = new RankCode(classes, PROVIDED, UnaryOperator.identity());
        List<Class<?>> withWatch =
                Stream.concat(PROVIDED.stream(), Stream.of(SlotWatch.class)).toList();
        watchedCode =
                new RankCode(classes, withWatch, bytes -> SlotWatch.rewrite(bytes, Instrumenter.classFileFor(classes)));
        this.entry = entry;
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        ChildLoop.serve(new RingChild(Path.of(args[0]), args[1]));
    }

    @Override
    public String answer(List<String> words, MemorySegment exchange) {
        int[] numbers = words.stream().skip(1).mapToInt(Integer::parseInt).toArray();
        RingCodec wire = new RingCodec(exchange);
        switch (words.getFirst()) {
            case RingCodec.LOAD -> load(numbers, wire);
            case RingCodec.DISPATCH -> {
                RankCode.run(node, index -> ranks.get(index).dispatch());
                return fingerprint(rank -> rank.received.values(), numbers[0])
                        + ranks.stream().map(rank -> " " + rank.rows).collect(Collectors.joining());
            }
            case RingCodec.RACE -> {
                return SlotWatch.firstRace();
            }
            case RingCodec.RECEIVED -> ranks.forEach(rank -> wire.put(rank.received));
            case RingCodec.RESULTS ->
                ranks.forEach(rank -> {
                    rank.results = wire.floats(rank.rows * layer.hidden());
                    rank.out = unwritten(rank.mine.values().length);
                });
            case RingCodec.COMBINE -> {
                RankCode.run(node, index -> ranks.get(index).combine());
                return fingerprint(rank -> rank.out, numbers[0]);
            }
            default -> ranks.forEach(rank -> wire.put(rank.out));
        }
        return "";
    }

    private void load(int[] numbers, RingCodec wire) {
        layer = new Layer(numbers[0], numbers[1], numbers[2], numbers[3]);
        node = new Node(layer, numbers[4], numbers[5] != RingCodec.FAST);
        watched = numbers[5] == RingCodec.WATCHED;
        SlotWatch.reset();
        int[] tokens = Arrays.copyOfRange(numbers, 6, numbers.length);
        int room = Arrays.stream(tokens).sum();
        ranks.clear();
        for (int rank = 0; rank < layer.ranks(); rank++) {
            ranks.add(new Rank(rank, wire.tokens(tokens[rank], layer), room));
        }
    }

    private String fingerprint(Function<Rank, float[]> array, int phase) {
        return RingCodec.fingerprint(ranks.stream().map(array).toList(), phase);
    }

    private MethodHandle constructor(int rank) {
        try {
            Class<?> type = (watched ? watchedCode : plainCode).of(rank).loadClass(entry);
            var constructor = type.asSubclass(Exchange.class).getDeclaredConstructor(CONSTRUCTOR.parameterArray());
            constructor.setAccessible(true);
            return MethodHandles.lookup().unreflectConstructor(constructor).asType(CONSTRUCTOR);
        } catch (ReflectiveOperationException | ClassCastException e) {
            throw new Refusal("The class " + entry
                    + " must implement Exchange, and have a constructor that takes a Layer and a SharedMemory.");
        }
    }

    private static float[] unwritten(int count) {
        float[] cells = new float[count];
        Arrays.fill(cells, Float.NaN);
        return cells;
    }
}
