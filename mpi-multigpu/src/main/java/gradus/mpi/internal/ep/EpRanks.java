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
import gradus.ranks.launch.RankGroup;
import java.lang.foreign.Arena;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The caller's side of a layer whose ranks are elsewhere. {@link LayerServer}  is the ranks' side. */
public class EpRanks extends SteppedJob {
    /** What a JVM takes before it holds any rows. */
    private static final long JVM_BYTES = 128L << 20;

    final RankGroup<LayerServer> group;
    private final List<String> devices;
    private final Arena arena;

    /** Where a rank's received rows are brought, if anybody asks for them. */
    private @Nullable Rows shown;

    /** Takes over the group. */
    @SuppressWarnings("MustBeClosedChecker") // The job owns the arena.
    public EpRanks(RankGroup<Comm> world, RankFactory factory, EpShape shape, EpOptions options) {
        super(shape, options);
        group = world.create("join", ranks -> new LayerServer(ranks, factory, shape, options));
        devices = group.call("join", rank -> rank.work().device());
        arena = Arena.ofShared();
    }

    /** For so many ranks in so many JVMs: their own copies of the tokens and the output, and the caller's of one inbox. */
    public static double memoryBytes(EpShape shape, int ranks, int jvms) {
        long copies = 2L * ranks * shape.maxTokens() + shape.maxRows();
        return (double) jvms * JVM_BYTES + LayerMemory.rowBytes(copies, shape.hidden());
    }

    /** Each rank's {@link EpRank#device}. */
    final List<String> devices() {
        return devices;
    }

    @Override
    protected final void upload(Batch batch, List<Rows> out) {
        List<Routing> routings = batch.routings();
        group.callEach("load", number -> {
            Routing routing = routings.get(number);
            return rank -> rank.route(routing);
        });
        group.send(
                "load", rank -> LayerServer.segments(batch.tokens().get(rank)), rank -> LayerServer.segments(rank.x()));
        group.run("load", LayerServer::load);
    }

    @Override
    protected final double take(Step step) {
        List<long[]> spans = group.call(Words.of(step), rank -> rank.take(step));
        long firstStart = spans.stream().mapToLong(span -> span[0]).min().orElseThrow();
        long lastFinish = spans.stream().mapToLong(span -> span[1]).max().orElseThrow();
        return Math.max(1, lastFinish - firstStart) / 1e9;
    }

    @Override
    protected final Arrivals arrivals(int rank) {
        if (shown == null) {
            shown = Rows.allocate(arena, shape.maxRows(), shape.hidden(), options.format());
        }
        RankGroup<LayerServer> one = group.range(rank, 1);
        Routing routing = one.call("show", LayerServer::show).getFirst();
        Rows rows = shown.slice(0, routing.tokens());
        one.receive("show", server -> LayerServer.segments(server.shown()), _ -> LayerServer.segments(rows));
        return new Arrivals(rows, routing);
    }

    @Override
    protected final void download(List<Rows> out) {
        group.receive("fetch", rank -> LayerServer.segments(rank.fetch()), rank -> LayerServer.segments(out.get(rank)));
    }

    @Override
    protected final void release() {
        group.close();
        if (arena.scope().isAlive()) {
            arena.close();
        }
    }
}
