package gradus.threads.ep;

import gradus.core.RunFailedException;
import gradus.core.Rung;
import gradus.core.Settings;
import gradus.core.Tier;
import gradus.core.Words;
import gradus.core.ep.Arrivals;
import gradus.core.ep.Batch;
import gradus.core.ep.EpJob;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpShape;
import gradus.core.ep.Rows;
import gradus.core.ep.layer.Step;
import gradus.core.ep.layer.SteppedJob;
import gradus.epcomm.EpGroup;
import gradus.platform.ParallelTimer;
import gradus.simd.ep.VectorEpVariant;
import gradus.threads.team.Team;
import java.lang.foreign.Arena;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Gives each rank a thread. No rank sees another's routing any more: they exchange counts, write rows and raise signals
 * through gradus-ep-comm, as ranks on separate GPUs would. {@link RankLayer} is what each of them runs.
 *
 * <p>Removes: the one core. Every rank's loads and stores are in flight at once.
 *
 * <p>Next bottleneck: the busiest rank, for which all the others wait.
 *
 * <p>{@code ./gradus bench ep --variants simd,threads}, and the same with {@code --path ring}
 */
public final class ThreadsEp implements VectorEpVariant {

    @Override
    public Rung rung() {
        return new Rung("threads", Tier.MULTICORE, 10, "a thread for each rank: rows, then a signal");
    }

    @Override
    public int threads(int ranks, Settings settings) {
        return ranks;
    }

    @Override
    public long memoryBytes(EpShape shape, EpOptions options, Settings settings) {
        return RankLayer.memoryBytes(shape, options, settings);
    }

    @Override
    public EpJob prepare(EpShape shape, EpOptions options, Settings settings) {
        return new Job(shape, options, settings);
    }

    private static final class Job extends SteppedJob {
        private final EpGroup group;
        private final Arena arena;
        private final List<RankLayer> ranks;
        private final Team team;

        @SuppressWarnings("MustBeClosedChecker") // The job owns the arena.
        Job(EpShape shape, EpOptions options, Settings settings) {
            super(shape, options);
            group = EpGroup.create(RankLayer.config(shape, options, settings.timeout()));
            arena = Arena.ofShared();
            ranks = IntStream.range(0, shape.ranks())
                    .mapToObj(rank -> new RankLayer(group.buffer(rank), shape, options, arena))
                    .toList();
            team = new Team(shape.ranks());
        }

        @Override
        protected double take(Step step) {
            ParallelTimer race = new ParallelTimer(team.size());
            AtomicReference<@Nullable RunFailedException> cause = new AtomicReference<>();
            team.run(rank -> race.run(() -> {
                try {
                    ranks.get(rank)
                            .take(
                                    step,
                                    batch().tokens().get(rank),
                                    batch().routings().get(rank),
                                    out(rank));
                } catch (RuntimeException | Error e) {
                    // The cause is noted first: once this rank has left, its peers fail too, for having lost it.
                    String failure = "Rank " + rank + " failed in phase '" + Words.of(step) + "': " + e;
                    cause.compareAndSet(
                            null, e instanceof RunFailedException named ? named : new RunFailedException(failure, e));
                    group.buffer(rank).close();
                }
            }));
            RunFailedException failure = cause.get();
            if (failure != null) {
                throw failure;
            }
            return race.seconds();
        }

        @Override
        protected Arrivals arrivals(int rank) {
            return ranks.get(rank).arrivals();
        }

        @Override
        protected void upload(Batch batch, List<Rows> out) {}

        @Override
        protected void release() {
            team.close();
            group.close();
            if (arena.scope().isAlive()) {
                arena.close();
            }
        }
    }
}
