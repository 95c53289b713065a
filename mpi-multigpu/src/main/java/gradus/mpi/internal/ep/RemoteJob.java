package gradus.mpi.internal.ep;

import gradus.core.Words;
import gradus.core.ep.Arrivals;
import gradus.core.ep.Batch;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpShape;
import gradus.core.ep.LayerMemory;
import gradus.core.ep.Routing;
import gradus.core.ep.Rows;
import gradus.core.ep.layer.EpRank;
import gradus.core.ep.layer.Step;
import gradus.core.ep.layer.SteppedJob;
import gradus.ranks.comm.Comm;
import gradus.ranks.launch.RankCall;
import gradus.ranks.launch.RankGroup;
import java.io.Serializable;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A job whose ranks are elsewhere. It sends each {@link RemoteRank} its tokens, has them take each step, and times it.
 */
public class RemoteJob extends SteppedJob {
    /** What a JVM takes before it holds any rows. */
    private static final long JVM_BYTES = 128L << 20;

    /** Travels to every rank's JVM, where they all call it together. The arena outlives the rank. */
    public interface RankFactory extends Serializable {
        EpRank open(Comm world, EpOptions options, Arena arena);
    }

    /** Not a lambda, which equals no earlier call and so would be serialized for every step. */
    private record Take(Step step) implements RankCall<RemoteRank, long[]> {
        @Override
        public long[] on(RemoteRank rank) {
            return rank.take(step);
        }
    }

    final RankGroup<RemoteRank> ranks;

    /** Takes over the group. */
    public RemoteJob(RankGroup<Comm> group, EpShape shape, EpOptions options, RankFactory factory) {
        super(shape, options);
        ranks = group.create("join", world -> new RemoteRank(world, factory, shape, options));
    }

    /**
     * For so many ranks in so many JVMs: their own copies of the tokens and the output, and the caller's of one inbox.
     */
    public static double memoryBytes(EpShape shape, int ranks, int jvms) {
        long copies = 2L * ranks * shape.maxTokens() + shape.maxRows();
        return (double) jvms * JVM_BYTES + LayerMemory.rowBytes(copies, shape.hidden());
    }

    @Override
    protected final void upload(Batch batch, List<Rows> out) {
        int[] counts = out.stream().mapToInt(Rows::count).toArray();
        ranks.send(
                "load",
                number -> segments(batch.tokens().get(number)),
                rank -> segments(rank.tokens.slice(0, counts[rank.world.rank()])));
        ranks.callEach("load", number -> {
            Routing routing = batch.routings().get(number);
            return rank -> rank.load(routing);
        });
    }

    @Override
    protected final double take(Step step) {
        List<long[]> spans = ranks.call(Words.of(step), new Take(step));
        long firstStart = spans.stream().mapToLong(span -> span[0]).min().orElseThrow();
        long lastFinish = spans.stream().mapToLong(span -> span[1]).max().orElseThrow();
        return Math.max(1, lastFinish - firstStart) / 1e9;
    }

    @Override
    protected final Arrivals arrivals(int number) {
        RankGroup<RemoteRank> one = ranks.range(number, 1);
        one.run("show", rank -> rank.shown = rank.work.arrivals());
        Routing routing = one.call("show", rank -> rank.shown.routing()).getFirst();
        Rows rows = Rows.allocate(arenaForArrivals(), routing.tokens(), shape.hidden(), options.format());
        one.receive("show", rank -> segments(rank.shown.rows()), _ -> segments(rows));
        return new Arrivals(rows, routing);
    }

    @Override
    protected final void download(List<Rows> out) {
        ranks.run("fetch", rank -> rank.work.fetch());
        ranks.receive(
                "fetch",
                rank -> segments(rank.out.slice(0, rank.routing.tokens())),
                number -> segments(out.get(number)));
    }

    @Override
    protected final void release() {
        ranks.close();
    }

    /** Row by row, since the caller and the rank need not have the same pitch. */
    private static Stream<MemorySegment> segments(Rows rows) {
        return IntStream.range(0, rows.count())
                .mapToObj(row -> rows.memory().asSlice(rows.offset(row), rows.rowBytes()));
    }
}
