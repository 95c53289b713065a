package gradus.grading.mpi;

import static java.util.stream.Collectors.joining;

import gradus.core.matmul.Shape;
import gradus.course.Communicator;
import gradus.course.Ranks;
import gradus.course.World;
import gradus.grading.child.ChildLoop.Refusal;
import gradus.grading.child.RankCode;
import gradus.grading.matmul.MatmulChild;
import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Every rank calls this method of the entry class, with its own rows of A, B and C and no others:
 *
 * <pre>static int[] multiply(int m, int n, int k, float[] a, float[] b, float[] c, Communicator world)</pre>
 *
 * Rank 0 returns the minima of the whole C. A case runs on the assignment's ranks, unless it names a thread count of
 * its own, which is then the number of ranks.
 */
public final class MpiChild implements MatmulChild.Multiplier {
    public static final List<Class<?>> PROVIDED = List.of(Communicator.class, World.class, Ranks.class);

    private static final MethodType TYPE = MethodType.methodType(
            int[].class,
            int.class,
            int.class,
            int.class,
            float[].class,
            float[].class,
            float[].class,
            Communicator.class);

    /** One rank's rows of a matrix, in an array of its own. */
    private static final class Share {
        private final float[] whole;
        private final int start;
        final float[] cells;

        Share(float[] whole, int rows, Communicator world) {
            int cols = whole.length / rows;
            this.whole = whole;
            start = world.firstRow(rows, world.rank()) * cols;
            cells = Arrays.copyOfRange(whole, start, world.firstRow(rows, world.rank() + 1) * cols);
        }

        float[] scattered() {
            System.arraycopy(whole, start, cells, 0, cells.length);
            return cells;
        }

        void gather() {
            System.arraycopy(cells, 0, whole, start, cells.length);
        }
    }

    private record Rank(MethodHandle multiply, Communicator communicator, Share a, Share b, Share c) {}

    private final RankCode code;
    private final String entry;
    private final int usualThreads, usualRanks;
    private Shape shape = Shape.square(1);
    private World world = new World(1);
    private MessageLog log = new MessageLog();
    private List<Rank> ranks = List.of();

    private MpiChild(String[] args) {
        code = new RankCode(Path.of(args[0]), PROVIDED, UnaryOperator.identity());
        entry = args[1];
        usualThreads = Integer.parseInt(args[2]);
        usualRanks = Integer.parseInt(args[3]);
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        MatmulChild.serve(new MpiChild(args));
    }

    @Override
    public void load(Shape shape, int threads, float[] a, float[] b, float[] c) {
        int size = threads == usualThreads ? usualRanks : threads;
        this.shape = shape;
        world = new World(size);
        log = new MessageLog();
        ranks = IntStream.range(0, size)
                .mapToObj(world::communicator)
                .map(log::recording)
                .map(mine -> new Rank(
                        multiply(mine.rank()),
                        mine,
                        new Share(a, shape.m(), mine),
                        new Share(b, shape.k(), mine),
                        new Share(c, shape.m(), mine)))
                .toList();
    }

    @Override
    public int @Nullable [] run() {
        int[][] minima = new int[ranks.size()][];
        RankCode.run(world, index -> {
            Rank rank = ranks.get(index);
            float[] a = rank.a.scattered(), b = rank.b.scattered();
            minima[index] = (int[])
                    rank.multiply.invokeExact(shape.m(), shape.n(), shape.k(), a, b, rank.c.cells, rank.communicator);
            rank.c.gather();
        });
        return minima[0];
    }

    /** The request names the messages that count, and the answer has the measures of the latest product. */
    @Override
    public String answer(List<String> words) {
        return log.measure(words.getLast()).stream().map(String::valueOf).collect(joining(" "));
    }

    private MethodHandle multiply(int rank) {
        return code.of(rank)
                .staticMethod(entry, "multiply", TYPE)
                .orElseThrow(() -> new Refusal("The class " + entry + " lacks the method that the grader calls.\n"
                        + "static int[] multiply(int m, int n, int k,\n"
                        + "        float[] a, float[] b, float[] c, Communicator world)"));
    }
}
