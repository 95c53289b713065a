package gradus.forkjoin;

import java.util.concurrent.CountedCompleter;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** A loop whose range is halved into tasks, as {@link ForkJoin} halves C: OpenMP's {@code taskloop}. */
final class ParallelFor extends CountedCompleter<@Nullable Void> {
    private final int from;
    private final int to;
    private final IntConsumer step;

    private ParallelFor(@Nullable ParallelFor parent, int from, int to, IntConsumer step) {
        super(parent);
        this.from = from;
        this.to = to;
        this.step = step;
    }

    /** Does steps 0 to {@code count - 1} in the caller's pool, and waits for them. */
    static void run(int count, IntConsumer step) {
        new ParallelFor(null, 0, count, step).invoke();
    }

    @Override
    public void compute() {
        int end = to;
        while (end - from > 1) {
            int middle = (from + end) >>> 1;
            addToPendingCount(1);
            var _ = new ParallelFor(this, middle, end, step).fork();
            end = middle;
        }
        if (from < end) {
            step.accept(from);
        }
        tryComplete();
    }
}
