package gradus.grading.schedule;

import gradus.grading.schedule.ManagedThread.State;
import gradus.grading.schedule.ThreadTimeline.Activity;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * Simulates a machine with a core for every thread. Each thread has a clock, which its multiplications advance, and the
 * thread that is furthest behind runs next, for a short turn. Work stealing, locks and spin waits thus behave as they
 * would on real cores.
 */
final class Lockstep extends Policy {
    /** The error of a wait is at most one turn. */
    private static final int TURNS_PER_THREAD = 256;

    /** Other code is taken to be cheap, so that small inputs, where it weighs more, measure the same as large ones. */
    private static final int STEPS_PER_OPERATION = 4;

    /** A thread that has long done no multiplication is most likely spinning, and gets through its time faster. */
    private static final int SPIN_SPEEDUP = 32;

    private static final int WATCHED_CELLS = 512;

    private final CallSize size;
    private final int threads;
    private final long turnOperations;
    private final Map<ManagedThread, ThreadTimeline> timelines = new LinkedHashMap<>();

    private final float @Nullable [] output;
    private final int[] watched = new int[WATCHED_CELLS], watchedBits = new int[WATCHED_CELLS];

    /** @param output a product to watch, which tells the threads whose work is used. Other problems have none */
    Lockstep(CallSize size, int threads, float @Nullable [] output) {
        this.size = size;
        this.threads = threads;
        this.output = output;
        turnOperations = Math.max(1, size.operations() / threads / TURNS_PER_THREAD);
        if (output != null) {
            SplittableRandom random = new SplittableRandom(1);
            Arrays.setAll(watched, _ -> random.nextInt(output.length));
            Arrays.setAll(watchedBits, at -> Float.floatToRawIntBits(output[watched[at]]));
        }
    }

    @Override
    ManagedThread choose(List<ManagedThread> runnable) {
        return Collections.min(runnable, Comparator.comparingLong(thread -> thread.clock));
    }

    @Override
    Turn turnOf(ManagedThread thread) {
        return new Turn(STEPS_PER_OPERATION * Math.max(turnOperations, 64), turnOperations, 1);
    }

    @Override
    void ran(ManagedThread thread, long steps, long operations, boolean usedUp) {
        ThreadTimeline timeline = timelines.computeIfAbsent(thread, _ -> new ThreadTimeline(nameOf(thread)));
        timeline.quietSteps = operations > 0 ? 0 : timeline.quietSteps + steps;
        long other = steps / STEPS_PER_OPERATION * (timeline.quietSteps > size.quietSteps() / 16 ? SPIN_SPEEDUP : 1);
        long start = thread.clock;
        thread.clock += NANOS_PER_OPERATION * Math.max(operations, other);
        timeline.ran(start, start + NANOS_PER_OPERATION * operations, thread.clock);
        if (operations == 0 && usedUp) {
            timeline.notePlace(Activity.BUSY, thread);
        }
        if (thread.state != State.RUNNABLE && thread.state != State.ENDED) {
            timeline.waits(thread.state == State.WAITING ? Activity.WAITING : Activity.LOCKED_OUT, thread);
        }
        for (int at = 0; output != null && at < WATCHED_CELLS; at++) {
            int bits = Float.floatToRawIntBits(output[watched[at]]);
            timeline.wroteOutput |= bits != watchedBits[at] && bits != 0;
            watchedBits[at] = bits;
        }
    }

    @Override
    List<String> report() {
        return new WorkAndSpan(List.copyOf(timelines.values()), size.operations(), threads, output != null).report();
    }
}
