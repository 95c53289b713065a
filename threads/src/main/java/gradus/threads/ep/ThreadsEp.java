package gradus.threads.ep;

import gradus.core.Rung;
import gradus.core.Settings;
import gradus.core.Tier;
import gradus.core.ep.EpJob;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpOptions.Mode;
import gradus.core.ep.EpShape;
import gradus.core.ep.EpVariant;
import gradus.core.ep.Plan;
import gradus.core.ep.Rows;
import gradus.core.ep.StreamingStores;
import gradus.core.ep.layer.EpRank;
import gradus.core.ep.layer.LocalJob;
import gradus.core.ep.layer.Step;
import gradus.epcomm.Delivery;
import gradus.epcomm.EpBuffer;
import gradus.epcomm.EpGroup;
import gradus.platform.ParallelTimer;
import gradus.simd.UsesVectorApi;
import gradus.threads.team.Team;
import java.lang.foreign.Arena;
import java.util.Map;

/**
 * Gives each rank a thread. No rank sees another's routing any more, just as on separate GPUs. So the ranks tell each
 * other their counts, write their rows into each other's inboxes, and then raise a signal that says the rows are there.
 * Combine, in ep-comm's {@code DirectPath}, is the mirror image: a signal that the results are ready, then the reads.
 *
 * <p>Removes: the one core. Every rank's loads and stores are in flight at once.
 *
 * <p>Next bottleneck: the busiest rank, for whose signal all the others wait.
 *
 * <p>{@code ./gradus bench ep --variants simd,threads}, and the same with {@code --path ring}
 */
public class ThreadsEp implements EpVariant, UsesVectorApi {

    @Override
    public Rung rung() {
        return new Rung("threads", Tier.MULTICORE, 10, "a thread for each rank: rows, then a signal");
    }

    @Override
    public EpJob prepare(EpShape shape, EpOptions options, Settings settings) {
        return new Job(shape, options, settings);
    }

    /** The code that one rank runs. It closes the buffer when it is closed. */
    public static EpRank rank(EpBuffer buffer, EpShape shape, EpOptions options, Arena arena) {
        if (options.mode() == Mode.LOW_LATENCY) {
            return new BufferRank.FixedSlots(buffer, shape, options, arena);
        }
        return switch (options.path()) {
            case DIRECT -> new Direct(buffer, shape, options, arena);
            case RING -> new BufferRank.Normal(buffer, shape, options, arena);
        };
    }

    private static final class Direct extends BufferRank.Normal {
        Direct(EpBuffer buffer, EpShape shape, EpOptions options, Arena arena) {
            super(buffer, shape, options, arena);
        }

        @Override
        public void dispatch() {
            // Counts. Each receiver adds up what its senders announce, and tells them where their rows begin.
            Delivery delivery = buffer.reserve(routing, format);
            Plan plan = delivery.plan();

            // Rows. No two trips share a row, so all the ranks write at once, with no lock. A block of tokens
            // stays in the cache from its cast to its last trip.
            for (int first = 0; first < x.count(); first += delivery.blockTokens()) {
                Rows block = toSend(x.slice(first, Math.min(delivery.blockTokens(), x.count() - first)));
                for (int token = first; token < first + block.count(); token++) {
                    for (int trip = plan.firstTrip(token); trip < plan.firstTrip(token + 1); trip++) {
                        delivery.put(trip, block, token - first);
                    }
                }
                delivery.flush();
            }

            // Then a signal. It is a release store, so it cannot become visible before the rows do.
            delivery.signal();

            // Acquire loads, until every rank's signal has come. Only then may this rank read its inbox.
            received = delivery.await();
        }
    }

    private static final class Job extends LocalJob<EpRank> {
        private final EpGroup group;
        private final Team threads;

        Job(EpShape shape, EpOptions options, Settings settings) {
            super(shape, options);
            group = EpGroup.create(BufferRank.config(shape, options, settings.timeout()));
            createRanks(rank -> rank(group.buffer(rank), shape, options, arena));
            threads = new Team(shape.ranks());
        }

        /** Thread r takes the step on rank r. */
        @Override
        protected double take(Step step) {
            ParallelTimer timer = new ParallelTimer(threads.size());
            threads.run(rank -> timer.run(() -> attempt(step, rank)));
            throwFirstFailure();
            return timer.seconds();
        }

        @Override
        protected void release() {
            threads.close();
            group.close();
            super.release();
        }
    }

    @Override
    public int threads(int ranks, Settings settings) {
        return ranks;
    }

    /** The processes of ranks inherit it. */
    @Override
    public Map<String, String> environment() {
        return StreamingStores.environment();
    }

    @Override
    public long memoryBytes(EpShape shape, EpOptions options, Settings settings) {
        return BufferRank.memoryBytes(shape, options, settings);
    }
}
