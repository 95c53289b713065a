package gradus.mpi.ep;

import gradus.core.Rung;
import gradus.core.Settings;
import gradus.core.Tier;
import gradus.core.VectorModule;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpOptions.Mode;
import gradus.core.ep.EpShape;
import gradus.core.ep.Labels;
import gradus.core.ep.Placement;
import gradus.core.ep.Plan;
import gradus.core.ep.Routing;
import gradus.core.ep.RowFormat;
import gradus.core.ep.Rows;
import gradus.core.ep.layer.EpRank;
import gradus.mpi.internal.ep.CpuRowProcessor;
import gradus.mpi.internal.ep.LogFmtMessages;
import gradus.mpi.internal.ep.MessagePath;
import gradus.mpi.internal.ep.MpiRank;
import gradus.mpi.internal.ep.MpiVariant;
import gradus.mpi.internal.ep.RowProcessor;
import gradus.platform.Cleanup;
import gradus.ranks.comm.Collectives;
import gradus.ranks.comm.Comm;
import gradus.ranks.comm.Parts;
import gradus.ranks.comm.Request;
import gradus.simd.UsesVectorApi;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Ranks share no memory any more, so a row cannot be written into its place. It is packed with the other rows for its
 * rank, and sent. Dispatch becomes three all-to-alls: counts, labels and rows. Combine becomes one, of the results.
 *
 * <p>Removes: the one machine. The ranks may be on any hosts.
 *
 * <p>Next bottleneck: the network, which a token crosses once for each rank that wants it. {@link TwoHops} makes that
 * once for each node.
 *
 * <p>{@code ./gradus bench ep --variants processes,mpi --hidden 7168}
 */
public final class MpiEp extends MpiVariant implements UsesVectorApi {

    @Override
    public Rung rung() {
        return new Rung("mpi", Tier.MPI, 10, "pack each rank's rows, and send them");
    }

    @Override
    protected EpRank rank(Comm world, EpShape shape, EpOptions options, Settings settings, Arena arena) {
        return rank(new CpuRowProcessor(world.rank(), shape, options, arena), world, shape, options, arena);
    }

    /** A rank whose rows this processor packs and sums. All ranks call this together. */
    static EpRank rank(RowProcessor processor, Comm world, EpShape shape, EpOptions options, Arena arena) {
        return Cleanup.onFailure(
                processor::close,
                () -> new MpiRank(processor, path(processor, world, shape, options, arena), shape, options));
    }

    private static MessagePath path(RowProcessor processor, Comm world, EpShape shape, EpOptions options, Arena arena) {
        if (options.ranksPerNode().isPresent()) {
            return new TwoHops(world, processor, shape, options, arena);
        }
        OneHop path = new OneHop(world, processor, shape, options, options.mode());
        return options.mode() == Mode.NORMAL ? path : new ByExpert(path, processor, shape);
    }

    /**
     * Rows go straight to the ranks that want them. Each source's rows are one part of the inbox, so none is sorted.
     */
    @SuppressWarnings("NullAway.Init") // Dispatch sets what combine reads.
    static final class OneHop extends MessagePath {
        private static final int TAG = 0;

        private final Comm world;
        private final RowProcessor processor;
        private final Placement placement;
        private final Mode mode;

        /** The most rows in one message. */
        private final int chunk;

        /** One is packed while the other travels. */
        private final Rows[] sendBuffers = new Rows[2];

        /** The results that come back, one for each trip. */
        private final Rows returned;

        private final @Nullable LogFmtMessages logFmt;

        // The last dispatch: its trips, and its rows by the rank that they went to and came from.
        private Plan plan;
        private Parts sent;
        Parts received;

        OneHop(Comm world, RowProcessor processor, EpShape shape, EpOptions options, Mode mode) {
            Rows inbox = processor.staging(shape.maxRows(), options.format());
            super(inbox, options.format() == RowFormat.BF16 ? inbox : processor.staging(inbox.count(), RowFormat.BF16));
            this.world = world;
            this.processor = processor;
            this.mode = mode;
            placement = shape.placement();
            int others = world.size() - 1, trips = shape.maxTrips(mode);
            chunk = (int) Math.max(1, processor.messageBytes(Math.max(1, others)) / inbox.pitch());
            Arrays.setAll(sendBuffers, _ -> processor.staging(Math.min(others * chunk, trips), options.format()));
            logFmt = options.logFmt() ? new LogFmtMessages(world, processor, shape.maxRows(), trips) : null;
            returned = options.logFmt()
                    ? processor.allocate(trips, RowFormat.BF16)
                    : processor.staging(trips, RowFormat.BF16);
        }

        @Override
        public Routing dispatch(Rows x, Routing routing) {
            // Counts go first, in both modes, because a receive must name its place and its length.
            plan = Plan.of(mode, routing, placement);
            int[] counts = Collectives.allToAll(world, plan.counts());
            sent = Parts.counting(plan.counts(), world.size());
            received = Parts.counting(counts, world.size());

            int[] tokens = plan.tokensByRow(plan.trips());
            if (mode == Mode.LOW_LATENCY) { // The counts are by expert, so they already say what each row is for.
                sendRows(x, tokens);
                return Labels.ofGroups(counts, placement.localExperts());
            }

            // Labels travel while the rows are packed.
            Labels mine = new Labels(sent.total(), routing.topK());
            Labels theirs = new Labels(received.total(), routing.topK());
            for (int row = 0; row < tokens.length; row++) {
                mine.set(row, routing, tokens[row]);
            }
            Request labels = Collectives.startAllToAll(
                    world, sent.of(mine.memory(), mine.pitch()), received.of(theirs.memory(), theirs.pitch()));
            sendRows(x, tokens);
            labels.await();
            return theirs.readBy(world.rank(), placement, received.total());
        }

        /**
         * A message must be one run of bytes, and a peer's tokens are not. Packing them all first would write every row
         * to memory and read it back. So each round packs one chunk for each peer while the round before travels, and
         * the two send buffers stay in the cache.
         *
         * <p>No size can deadlock this. A rank starts all of a round's sends and receives before it waits for the round
         * before, so whoever is furthest behind has all that it waits for under way.
         */
        private void sendRows(Rows x, int[] tokens) {
            int me = world.rank(), longest = Math.max(sent.longest(), received.longest());
            Request previous = Request.all(List.of());
            for (int round = 0; round * (long) chunk < longest; round++) {
                Parts out = sent.chunk(round, chunk), in = received.chunk(round, chunk);
                List<Request> requests = new ArrayList<>();
                for (int peer = 0; peer < world.size(); peer++) {
                    if (peer != me && in.count(peer) > 0) {
                        requests.add(world.startReceive(in.of(inbox, peer).memory(), peer, TAG));
                    }
                }

                int[] packed = out.ofAllBut(tokens, me);
                Rows buffer = sendBuffers[round % 2];
                processor.gather(x, packed, buffer.slice(0, packed.length));
                for (int step = 1, row = 0; step < world.size(); step++) {
                    int peer = (me + step) % world.size();
                    if (out.count(peer) > 0) {
                        requests.add(world.startSend(
                                buffer.slice(row, out.count(peer)).memory(), peer, TAG));
                        row += out.count(peer);
                    }
                }
                if (in.count(me) > 0) { // A rank's own rows need no message.
                    processor.gather(x, out.of(tokens, me), in.of(inbox, me));
                }

                previous.await();
                previous = Request.all(requests);
            }
            previous.await();
        }

        /** The results go back from where they lie, with no packing, and arrive in the order of the plan's rows. */
        @Override
        public void combine(Rows out) {
            if (logFmt == null) {
                Collectives.startAllToAll(world, received.of(results), sent.of(returned))
                        .await();
            } else {
                logFmt.allToAll(results, received, returned, sent);
            }
            processor.sum(returned, plan, out);
        }
    }

    @Override
    public Optional<String> obstacle(Settings settings) {
        return VectorModule.obstacle().or(() -> super.obstacle(settings));
    }
}
