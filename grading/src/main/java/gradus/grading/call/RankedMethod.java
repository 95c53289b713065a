package gradus.grading.call;

import static java.util.stream.Collectors.joining;

import gradus.course.Communicator;
import gradus.course.Ranks;
import gradus.course.World;
import gradus.grading.call.Signature.Parameter;
import gradus.grading.child.RankCode;
import gradus.grading.child.StudentCode;
import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Array;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Calls a static method on every rank, with {@code Communicator world} as its last parameter. Of a split array, a rank
 * gets its own rows and no others. Of any other array it gets a copy. The result, and any output that is not split,
 * are rank 0's.
 */
public final class RankedMethod implements Callee {
    public static final List<Class<?>> PROVIDED = List.of(Communicator.class, World.class, Ranks.class);

    /** One rank's part of an array, in an array of its own. */
    private record Share(Parameter parameter, Object whole, int start, Object cells) {
        static Share of(Parameter parameter, Object whole, List<Integer> size, Communicator world) {
            if (parameter.split() == Parameter.WHOLE) {
                return new Share(parameter, whole, 0, NumberArrays.copyOf(whole));
            }
            int rows = size.get(parameter.split()), cols = Array.getLength(whole) / rows;
            int start = world.firstRow(rows, world.rank()) * cols, end = world.firstRow(rows, world.rank() + 1) * cols;
            return new Share(parameter, whole, start, NumberArrays.copyOf(whole, start, end));
        }

        void scatter() {
            if (!parameter.output()) {
                System.arraycopy(whole, start, cells, 0, Array.getLength(cells));
            }
        }

        void gather(int rank) {
            if (parameter.output() && (rank == 0 || parameter.split() != Parameter.WHOLE)) {
                System.arraycopy(cells, 0, whole, start, Array.getLength(cells));
            }
        }
    }

    private record Rank(MethodHandle method, List<Object> arguments, List<Share> shares) {}

    private final RankCode code;
    private final String entry;

    private World world = new World(1);
    private MessageLog log = new MessageLog();
    private List<Rank> ranks = List.of();

    public RankedMethod(Path classes, String entry) {
        code = new RankCode(classes, PROVIDED, UnaryOperator.identity());
        this.entry = entry;
    }

    /** The arguments are those of a JavaLanguage's child. */
    public static void main(String[] args) throws IOException, InterruptedException {
        CallChild.serve(new RankedMethod(Path.of(args[0]), args[1]));
    }

    @Override
    public void load(Invocation call) {
        int size = Math.max(1, call.workers());
        world = new World(size);
        log = new MessageLog();
        ranks = IntStream.range(0, size)
                .mapToObj(world::communicator)
                .map(log::recording)
                .map(mine -> rank(call, mine))
                .toList();
    }

    @Override
    public @Nullable Object run() {
        @Nullable Object[] results = new Object[ranks.size()];
        RankCode.run(world, index -> {
            Rank rank = ranks.get(index);
            rank.shares.forEach(Share::scatter);
            results[index] = rank.method.invokeWithArguments(rank.arguments);
            rank.shares.forEach(share -> share.gather(index));
        });
        return results[0];
    }

    /** The request names the messages that count, and the answer has the measures of the latest call. */
    @Override
    public String answer(List<String> words) {
        return log.measure(words.getLast()).stream().map(String::valueOf).collect(joining(" "));
    }

    private Rank rank(Invocation call, Communicator mine) {
        List<Object> arguments = new ArrayList<>(call.arguments());
        List<Share> shares = new ArrayList<>();
        for (int index = 0; index < arguments.size(); index++) {
            Parameter parameter = call.signature().parameters().get(index);
            if (parameter.type().isArray()) {
                shares.add(Share.of(parameter, arguments.get(index), call.size(), mine));
                arguments.set(index, shares.getLast().cells);
            }
        }
        arguments.add(mine);
        return new Rank(method(call, code.of(mine.rank())), arguments, shares);
    }

    private MethodHandle method(Invocation call, StudentCode copy) {
        return call.signature()
                .findIgnoring(Communicator.class, copy, entry)
                .filter(_ -> call.workers() == Invocation.SEQUENTIAL)
                .orElseGet(
                        () -> call.signature().with(Communicator.class, "world").find(copy, entry));
    }
}
