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
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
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

    private static final class Rank {
        final Constructor<? extends Exchange> constructor;
        final int tokens;
        final Tokens mine, received;

        @Nullable
        Exchange exchange;

        int rows;
        float[] results = {}, out = {};

        Rank(Constructor<? extends Exchange> constructor, int tokens, Tokens mine, Tokens received) {
            this.constructor = constructor;
            this.tokens = tokens;
            this.mine = mine;
            this.received = received;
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
        watchedCode = new RankCode(
                classes,
                Stream.concat(PROVIDED.stream(), Stream.of(SlotWatch.class)).toList(),
                bytes -> SlotWatch.rewrite(bytes, Instrumenter.classFileFor(classes)));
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
                RankCode.run(node, this::dispatch);
                long fingerprint = RingCodec.fingerprint(
                        ranks.stream().map(rank -> rank.received.values()).toList(), numbers[0]);
                return fingerprint + ranks.stream().map(rank -> " " + rank.rows).collect(Collectors.joining());
            }
            case RingCodec.RACE -> {
                return SlotWatch.firstRace();
            }
            case RingCodec.RECEIVED -> ranks.forEach(rank -> wire.put(rank.received));
            case RingCodec.RESULTS ->
                ranks.forEach(rank -> {
                    rank.results = wire.floats(rank.rows * layer.hidden());
                    rank.out = unwritten(rank.tokens * layer.hidden());
                });
            case RingCodec.COMBINE -> {
                RankCode.run(node, index -> combine(ranks.get(index)));
                return String.valueOf(RingCodec.fingerprint(
                        ranks.stream().map(rank -> rank.out).toList(), numbers[0]));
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
            int[] ids = new int[room * layer.topK()];
            Arrays.fill(ids, UNWRITTEN);
            Tokens received = new Tokens(unwritten(room * layer.hidden()), ids, unwritten(ids.length));
            ranks.add(new Rank(constructor(rank), tokens[rank], wire.tokens(tokens[rank], layer), received));
        }
    }

    private void dispatch(int index) throws Throwable {
        Rank rank = ranks.get(index);
        try {
            rank.exchange = rank.constructor.newInstance(
                    layer, watched ? SlotWatch.watching(node.memory(index)) : node.memory(index));
        } catch (InvocationTargetException e) {
            throw Objects.requireNonNull(e.getCause());
        }
        rank.rows = rank.exchange.dispatch(rank.tokens, rank.mine, rank.received);
    }

    private static void combine(Rank rank) {
        Objects.requireNonNull(rank.exchange).combine(rank.results, rank.out);
    }

    private Constructor<? extends Exchange> constructor(int rank) {
        try {
            Class<? extends Exchange> type = (watched ? watchedCode : plainCode)
                    .of(rank)
                    .loadClass(entry)
                    .asSubclass(Exchange.class);
            Constructor<? extends Exchange> constructor = type.getDeclaredConstructor(Layer.class, SharedMemory.class);
            constructor.setAccessible(true);
            return constructor;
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
