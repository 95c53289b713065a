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
import gradus.ranks.comm.Communicator;
import gradus.ranks.launch.RankChannel;
import gradus.ranks.launch.RankProgram;
import java.io.Serializable;
import java.lang.foreign.Arena;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/** One rank of an {@link EpRanks}: it keeps its tokens and its output, and does as the caller says. */
final class LayerServer implements RankProgram {

    enum Order {
        LOCATE,
        JOIN,
        LOAD,
        STEP,
        SHOW,
        FETCH,
        COUNT
    }

    record Setup(RankFactory factory, EpShape shape, EpOptions options) implements Serializable {}

    private record Member(Setup setup, EpRank work, Rows tokens, Rows out) {}

    private record Loaded(Rows x, Routing routing, Rows out) {}

    @SuppressWarnings("MustBeClosedChecker") // The rank owns the arena.
    private final Arena arena = Arena.ofShared();

    private @Nullable Member member;
    private @Nullable Loaded loaded;

    @Override
    public void serve(Communicator world, RankChannel caller) {
        switch (Order.valueOf(caller.readText())) {
            case LOCATE -> caller.writeLong(world.firstOnHost());
            case JOIN -> caller.writeText(join(Wire.readObject(caller, Setup.class), world));
            case LOAD -> load(caller);
            case STEP -> take(Step.valueOf(caller.readText()), world, caller);
            case SHOW -> {
                Arrivals arrivals = work().arrivals();
                Wire.write(arrivals.routing(), caller);
                Wire.write(arrivals.rows(), caller);
            }
            case FETCH -> {
                work().fetch();
                Wire.write(requireNonNull(loaded).out, caller);
            }
            case COUNT -> count(world, caller);
        }
    }

    @Override
    public void close() {
        if (member != null) {
            member.work.close();
        }
        arena.close();
    }

    private EpRank work() {
        return requireNonNull(member).work;
    }

    private String join(Setup setup, Communicator world) {
        EpShape shape = setup.shape;
        member = new Member(
                setup,
                setup.factory.open(world, shape, setup.options, arena),
                Rows.allocate(arena, shape.maxTokens(), shape.hidden(), RowFormat.BF16),
                Rows.allocate(arena, shape.maxTokens(), shape.hidden(), RowFormat.BF16));
        return member.work.device();
    }

    private void load(RankChannel caller) {
        Routing routing = Wire.readRouting(caller);
        Rows x = Wire.read(caller, requireNonNull(member).tokens.slice(0, routing.tokens()));
        loaded = new Loaded(x, routing, member.out.slice(0, routing.tokens()));
        work().load(x, routing, loaded.out);
    }

    /**
     * Answers with its start and finish on the wall clock, the only one that processes are sure to share. Hosts do not
     * share even that, so there every rank starts at zero when it leaves the barrier.
     */
    private void take(Step step, Communicator world, RankChannel caller) {
        // Ranks may doze in the first barrier, while orders are still being handed out. They leave the second together.
        Collectives.barrier(world);
        Collectives.barrier(world);
        Instant now = Instant.now();
        long start = System.nanoTime();
        step.takeOn(work());
        long nanos = System.nanoTime() - start;
        long origin = world.localSize() == world.size() ? ChronoUnit.NANOS.between(Instant.EPOCH, now) : 0;
        caller.writeLong(origin);
        caller.writeLong(origin + nanos);
    }

    /** Answers with the bytes of a round on its own path, and then on the flat one. */
    private void count(Communicator world, RankChannel caller) {
        Setup setup = requireNonNull(member).setup;
        Loaded batch = requireNonNull(loaded);
        Meter meter = new Meter(world, setup.options.ranksPerNode());
        Links.Bytes own = meter.round(work());
        Wire.writeObject(own, caller);
        if (setup.options.ranksPerNode().isEmpty()) {
            Wire.writeObject(own, caller);
            return;
        }
        try (Arena scratch = Arena.ofShared();
                EpRank flat = setup.factory.open(world, setup.shape, setup.options.withOneHop(), scratch)) {
            Rows out = Rows.allocate(scratch, batch.x.count(), batch.x.hidden(), RowFormat.BF16);
            flat.load(batch.x, batch.routing, out);
            Wire.writeObject(meter.round(flat), caller);
        }
    }
}
