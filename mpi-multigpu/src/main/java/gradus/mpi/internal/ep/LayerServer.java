package gradus.mpi.internal.ep;

import static java.util.Objects.requireNonNull;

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
import java.lang.foreign.MemorySegment;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One rank of an {@link EpRanks}: it keeps its tokens and its output, and does as the caller says. */
final class LayerServer implements AutoCloseable {

    private record Loaded(Rows x, Routing routing, Rows out) {}

    @SuppressWarnings("MustBeClosedChecker") // The rank owns the arena.
    private final Arena arena = Arena.ofShared();

    private final Comm world;
    private final RankFactory factory;
    private final EpShape shape;
    private final EpOptions options;
    private final EpRank work;
    private final Rows tokens;
    private final Rows outputs;
    private @Nullable Loaded loaded;
    private @Nullable Rows shown;

    LayerServer(Comm world, RankFactory factory, EpShape shape, EpOptions options) {
        this.world = world;
        this.factory = factory;
        this.shape = shape;
        this.options = options;
        try {
            work = factory.open(world, shape, options, arena);
        } catch (RuntimeException | Error e) {
            arena.close();
            throw e;
        }
        tokens = Rows.allocate(arena, shape.maxTokens(), shape.hidden(), RowFormat.BF16);
        outputs = Rows.allocate(arena, shape.maxTokens(), shape.hidden(), RowFormat.BF16);
    }

    /** Row by row, since the caller and the rank need not have the same pitch. */
    static Stream<MemorySegment> segments(Rows rows) {
        return IntStream.range(0, rows.count())
                .mapToObj(row -> rows.memory().asSlice(rows.offset(row), rows.rowBytes()));
    }

    EpRank work() {
        return work;
    }

    /** Begins a batch, whose tokens the caller then sends to {@link #x}. Returns their count. */
    int route(Routing routing) {
        loaded = new Loaded(tokens.slice(0, routing.tokens()), routing, outputs.slice(0, routing.tokens()));
        return routing.tokens();
    }

    Rows x() {
        return requireNonNull(loaded).x;
    }

    void load() {
        work.load(x(), requireNonNull(loaded).routing, loaded.out);
    }

    /** The routing of what has arrived. Its rows are then {@link #shown}. */
    Routing show() {
        Arrivals arrivals = work.arrivals();
        shown = arrivals.rows();
        return arrivals.routing();
    }

    Rows shown() {
        return requireNonNull(shown);
    }

    Rows fetch() {
        work.fetch();
        return requireNonNull(loaded).out;
    }

    @Override
    public void close() {
        work.close();
        arena.close();
    }

    /**
     * Answers with its start and finish on the wall clock, the only one that processes are sure to share. Hosts do not
     * share even that, so there every rank starts at zero when it leaves the barrier.
     */
    long[] take(Step step) {
        // Ranks may doze in the first barrier, while orders are still being handed out. They leave the second together.
        Collectives.barrier(world);
        Collectives.barrier(world);
        Instant now = Instant.now();
        long start = System.nanoTime();
        step.takeOn(work());
        long nanos = System.nanoTime() - start;
        long origin = world.localSize() == world.size() ? ChronoUnit.NANOS.between(Instant.EPOCH, now) : 0;
        return new long[] {origin, origin + nanos};
    }

    /** Answers with the bytes of a round on its own path, and then on the flat one. */
    Links.Bytes[] count() {
        Loaded batch = requireNonNull(loaded);
        Meter meter = new Meter(world, options.ranksPerNode());
        Links.Bytes own = meter.round(work());

        if (options.ranksPerNode().isEmpty()) {
            return new Links.Bytes[] {own, own};
        }
        try (Arena scratch = Arena.ofShared();
                EpRank flat = factory.open(world, shape, options.withOneHop(), scratch)) {
            Rows out = Rows.allocate(scratch, batch.x.count(), batch.x.hidden(), RowFormat.BF16);
            flat.load(batch.x, batch.routing, out);
            return new Links.Bytes[] {own, meter.round(flat)};
        }
    }
}
