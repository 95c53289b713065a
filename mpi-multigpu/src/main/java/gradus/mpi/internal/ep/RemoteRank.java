package gradus.mpi.internal.ep;

import gradus.core.ep.Arrivals;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpShape;
import gradus.core.ep.Routing;
import gradus.core.ep.RowFormat;
import gradus.core.ep.Rows;
import gradus.core.ep.layer.EpRank;
import gradus.core.ep.layer.Links;
import gradus.core.ep.layer.Step;
import gradus.ranks.comm.Collectives;
import gradus.ranks.comm.Comm;
import java.lang.foreign.Arena;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** The far end of a {@link RemoteJob}: one rank, with its own copy of its tokens and its output. */
@SuppressWarnings("NullAway.Init") // The job holds the steps to their order, so each finds what the one before it set.
final class RemoteRank implements AutoCloseable {
    @SuppressWarnings("MustBeClosedChecker") // The rank owns the arena.
    private final Arena arena = Arena.ofShared();

    private final RemoteJob.RankFactory factory;
    private final EpShape shape;
    private final EpOptions options;

    final Comm world;
    final EpRank work;
    final Rows tokens;
    final Rows out;
    Routing routing;
    Arrivals shown;

    RemoteRank(Comm world, RemoteJob.RankFactory factory, EpShape shape, EpOptions options) {
        this.world = world;
        this.factory = factory;
        this.shape = shape;
        this.options = options;
        try {
            tokens = Rows.allocate(arena, shape.maxTokens(), shape.hidden(), RowFormat.BF16);
            out = Rows.allocate(arena, shape.maxTokens(), shape.hidden(), RowFormat.BF16);
            work = factory.open(world, options, arena);
        } catch (RuntimeException | Error e) {
            arena.close();
            throw e;
        }
    }

    /** Once the caller has filled the tokens. Returns their count. */
    int load(Routing routing) {
        this.routing = routing;
        work.load(tokens.slice(0, routing.tokens()), routing, out.slice(0, routing.tokens()));
        return routing.tokens();
    }

    /**
     * Returns the step's start and finish on the wall clock, the only one that processes are sure to share. Hosts do
     * not share even that, so there every rank starts at zero when it leaves the barrier.
     */
    long[] take(Step step) {
        // Ranks may sleep in the first barrier, while orders are still being handed out. They leave the second
        // together.
        Collectives.barrier(world);
        Collectives.barrier(world);
        Instant now = Instant.now();
        long start = System.nanoTime();
        step.takeOn(work);
        long nanos = System.nanoTime() - start;
        long origin = world.localSize() == world.size() ? ChronoUnit.NANOS.between(Instant.EPOCH, now) : 0;
        return new long[] {origin, origin + nanos};
    }

    /** Counts the bytes of one hop, with a rank made for the purpose. */
    Links.Bytes countFlatBytes() {
        try (Arena scratch = Arena.ofShared();
                EpRank flat = factory.open(world, options.withOneHop(), scratch)) {
            Rows sums = Rows.allocate(scratch, routing.tokens(), shape.hidden(), RowFormat.BF16);
            flat.load(tokens.slice(0, routing.tokens()), routing, sums);
            return countBytes(flat);
        }
    }

    /** Runs one more round, and returns the bytes that this rank sent in it. */
    Links.Bytes countBytes(EpRank rank) {
        long[] start = bytesSoFar();
        rank.dispatch();
        long[] middle = bytesSoFar();
        rank.runExperts();
        rank.combine();
        long[] end = bytesSoFar();
        return new Links.Bytes(middle[0] - start[0], middle[1] - start[1], end[0] - middle[0], end[1] - middle[1]);
    }

    /** Between nodes, and inside this rank's node. Without a size for the nodes, each host is one. */
    private long[] bytesSoFar() {
        long[] bytes = {0, 0};
        for (int peer = 0, perNode = options.nodeSize(); peer < world.size(); peer++) {
            boolean inside = perNode == 0 ? world.sharesHostWith(peer) : peer / perNode == world.rank() / perNode;
            bytes[inside ? 1 : 0] += world.traffic(peer);
        }
        return bytes;
    }

    @Override
    public void close() {
        work.close();
        arena.close();
    }
}
