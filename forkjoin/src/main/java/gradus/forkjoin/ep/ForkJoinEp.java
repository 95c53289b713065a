package gradus.forkjoin.ep;

import gradus.core.Rung;
import gradus.core.Settings;
import gradus.core.Tier;
import gradus.core.ep.EpJob;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpShape;
import gradus.core.ep.EpVariant;
import gradus.core.ep.Expert;
import gradus.core.ep.layer.HostRank;
import gradus.core.ep.layer.ResultSum;
import gradus.core.ep.layer.Step;
import gradus.simd.UsesVectorApi;
import gradus.simd.ep.SimdEp;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import java.util.function.Consumer;

/**
 * Unties the work from the ranks. Once {@link SimdEp} has its plan, no token depends on another. So every run of
 * tokens, and every run of received rows, is a task of its own, which any idle worker may steal.
 *
 * <p>Removes: the wait for the busiest rank. A hot expert's rows are spread over all the workers, and 160 ranks need no
 * more threads than there are cores.
 *
 * <p>Next bottleneck: memory bandwidth. And only one address space allows it, which real ranks do not share.
 *
 * <p>{@code ./gradus ep --variant forkjoin --routing zipf --expert ffn}, and the same with {@code threads}
 */
public final class ForkJoinEp implements EpVariant, UsesVectorApi {
    /** A task handles about this many channels, which takes far longer than stealing it. */
    private static final int TASK_CHANNELS = 1 << 16;

    /** A network multiplies better the more rows it gets at once. */
    private static final int NETWORK_TASK_ROWS = 256;

    @Override
    public Rung rung() {
        return new Rung("forkjoin", Tier.MULTICORE, 20, "let idle workers steal a busy rank's rows");
    }

    @Override
    public EpJob prepare(EpShape shape, EpOptions options, Settings settings) {
        return new Job(shape, options, settings.threads());
    }

    private interface Range {
        void run(int first, int end);
    }

    /** Halves a range until the pieces are small, so that a thief always takes the largest that is left. */
    private static void split(int first, int end, int grain, Range body) {
        if (end - first <= grain) {
            body.run(first, end);
            return;
        }
        int middle = (first + end) >>> 1;
        ForkJoinTask<?> upperHalf =
                ForkJoinTask.adapt(() -> split(middle, end, grain, body)).fork();
        try {
            split(first, middle, grain, body);
        } finally {
            upperHalf.join(); // Also after a failure, so that no task outlives the step.
        }
    }

    private static final class Job extends SimdEp.Job {
        private final int grain = Math.ceilDiv(TASK_CHANNELS, shape.hidden());
        private final int expertGrain = options.expert() instanceof Expert.Network ? NETWORK_TASK_ROWS : grain;
        private final Queue<ResultSum> idleSums = new ConcurrentLinkedQueue<>();
        private final ForkJoinPool pool;

        Job(EpShape shape, EpOptions options, int threads) {
            super(shape, options);
            pool = new ForkJoinPool(threads);
        }

        /** The whole step is one task, so that its forks land in this pool and its clock starts on a waking worker. */
        @Override
        protected double take(Step step) {
            return pool.submit(() -> super.take(step)).join();
        }

        @Override
        protected void run(Step step) {
            switch (step) {
                case DISPATCH -> {
                    forEachRank(Rank::count);
                    assignRows();
                    forEachRank(Rank::sendLabels);
                    forEachRank(rank -> {
                        rank.readLabels();
                        split(0, rank.tokens(), grain, rank::send);
                    });
                }
                case EXPERTS ->
                    forEachRank(rank -> split(0, rank.arrivals().rows().count(), expertGrain, rank::runExperts));
                case COMBINE ->
                    forEachRank(rank -> split(0, rank.tokens(), grain, (first, end) -> sum(rank, first, end)));
            }
        }

        private void forEachRank(Consumer<Rank> body) {
            split(0, ranks.size(), 1, (rank, _) -> body.accept(ranks.get(rank)));
        }

        /** Any worker may run this task, so it borrows scratch memory that no other task is using. */
        private void sum(Rank rank, int firstToken, int endToken) {
            ResultSum sum = Objects.requireNonNullElseGet(idleSums.poll(), this::newSum);
            rank.sum(firstToken, endToken, sum);
            idleSums.add(sum);
        }

        @Override
        protected void release() {
            pool.close();
            super.release();
        }
    }

    @Override
    public long memoryBytes(EpShape shape, EpOptions options, Settings settings) {
        return HostRank.memoryBytes(shape, options, settings.threads());
    }
}
