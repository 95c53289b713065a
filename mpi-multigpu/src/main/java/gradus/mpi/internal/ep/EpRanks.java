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
import gradus.mpi.internal.ep.LayerServer.Order;
import gradus.ranks.launch.RankGroup;
import gradus.ranks.launch.RankProgram;
import java.lang.foreign.Arena;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The caller's side of a layer whose ranks are elsewhere. {@link LayerServer} is the other side of each conversation. */
public class EpRanks extends SteppedJob {
    /** What a JVM takes before it holds any rows. */
    private static final long JVM_BYTES = 128L << 20;

    private final RankGroup group;
    private final List<String> devices;
    private final Arena arena;

    /** Where a rank's received rows are brought, if anybody asks for them. */
    private @Nullable Rows shown;

    /** Takes over the group. */
    @SuppressWarnings("MustBeClosedChecker") // The job owns the arena.
    public EpRanks(RankGroup group, RankFactory factory, EpShape shape, EpOptions options) {
        super(shape, options);
        this.group = group;
        devices = ask(group, Order.JOIN, (_, channel) -> {
            Wire.writeObject(new LayerServer.Setup(factory, shape, options), channel);
            return channel.readText();
        });
        arena = Arena.ofShared();
    }

    /** What the ranks of a group must run. */
    public static Class<? extends RankProgram> program() {
        return LayerServer.class;
    }

    /** For so many ranks in so many JVMs: their own copies of the tokens and the output, and the caller's of one inbox. */
    public static double memoryBytes(EpShape shape, int ranks, int jvms) {
        long copies = 2L * ranks * shape.maxTokens() + shape.maxRows();
        return (double) jvms * JVM_BYTES + LayerMemory.rowBytes(copies, shape.hidden());
    }

    static <T> List<T> ask(RankGroup group, Order order, RankGroup.Conversation<T> conversation) {
        return group.call(Words.of(order), (rank, channel) -> {
            channel.writeText(order.name());
            return conversation.with(rank, channel);
        });
    }

    /** Each rank's {@link EpRank#device}. */
    final List<String> devices() {
        return devices;
    }

    @Override
    protected final void upload(Batch batch, List<Rows> out) {
        ask(group, Order.LOAD, (rank, channel) -> {
            Wire.write(batch.routings().get(rank), channel);
            Wire.write(batch.tokens().get(rank), channel);
            return true;
        });
    }

    @Override
    protected final double take(Step step) {
        List<long[]> spans = group.call(Words.of(step), (_, channel) -> {
            channel.writeText(Order.STEP.name());
            channel.writeText(step.name());
            return new long[] {channel.readLong(), channel.readLong()};
        });
        long firstStart = spans.stream().mapToLong(span -> span[0]).min().orElseThrow();
        long lastFinish = spans.stream().mapToLong(span -> span[1]).max().orElseThrow();
        return Math.max(1, lastFinish - firstStart) / 1e9;
    }

    @Override
    protected final Arrivals arrivals(int rank) {
        if (shown == null) {
            shown = Rows.allocate(arena, shape.maxRows(), shape.hidden(), options.format());
        }
        Rows room = shown;
        return group.callOne(rank, Words.of(Order.SHOW), (_, channel) -> {
            channel.writeText(Order.SHOW.name());
            Routing routing = Wire.readRouting(channel);
            return new Arrivals(Wire.read(channel, room.slice(0, routing.tokens())), routing);
        });
    }

    @Override
    protected final void download(List<Rows> out) {
        ask(group, Order.FETCH, (rank, channel) -> Wire.read(channel, out.get(rank)));
    }

    @Override
    protected final void release() {
        group.close();
        if (arena.scope().isAlive()) {
            arena.close();
        }
    }
}
