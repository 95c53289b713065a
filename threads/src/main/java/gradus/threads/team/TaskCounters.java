package gradus.threads.team;

import gradus.core.Ints;
import java.util.concurrent.atomic.AtomicIntegerArray;

/**
 * Deals numbered tasks to threads, each task once. Every thread has a share of neighbouring tasks, which use the same
 * data, and an atomic counter for it. A thread that has finished its share helps with the others', so one slow core does
 * not keep the rest at the barrier.
 */
public final class TaskCounters {
    public static final int NONE = -1;

    /** 128 bytes between counters: two that shared a cache line would pass it back and forth. */
    private static final int SPACING = 32;

    private final int threads;
    private final AtomicIntegerArray next;
    private int tasks;

    public TaskCounters(int threads) {
        this.threads = threads;
        next = new AtomicIntegerArray(threads * SPACING);
    }

    /** Starts afresh. A barrier must come between this and the claims. */
    public void deal(int tasks) {
        this.tasks = tasks;
        for (int owner = 0; owner < threads; owner++) {
            next.set(owner * SPACING, Ints.shareStart(tasks, threads, owner));
        }
    }

    /** A task that no other call gets, or {@link #NONE} if all are taken. */
    public int claim(int thread) {
        for (int visited = 0; visited < threads; visited++) {
            int owner = (thread + visited) % threads;
            int end = Ints.shareStart(tasks, threads, owner + 1);
            if (next.get(owner * SPACING) < end) { // A read leaves the line in every cache; an increment does not.
                int task = next.getAndIncrement(owner * SPACING);
                if (task < end) {
                    return task;
                }
            }
        }
        return NONE;
    }
}
