package gradus.threads.team;

import gradus.core.Ints;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.IntConsumer;

/**
 * Deals numbered tasks to workers, each task once. A worker first does its own run of neighbouring tasks, which share
 * data, and then helps with the others' runs, so one slow core does not keep the rest at the barrier.
 */
public final class Shares {
    /** 128 bytes between counters: two that shared a cache line would pass it back and forth. */
    private static final int SPACING = 32;

    private final int workers;
    private final AtomicIntegerArray next;
    private int tasks;

    public Shares(int workers) {
        this.workers = workers;
        next = new AtomicIntegerArray(workers * SPACING);
    }

    /** Starts afresh. A barrier must come between this and the workers' claims. */
    public void deal(int tasks) {
        this.tasks = tasks;
        for (int owner = 0; owner < workers; owner++) {
            next.set(owner * SPACING, Ints.shareStart(tasks, workers, owner));
        }
    }

    /** Claims tasks and does them until none is left. */
    public void drain(int worker, IntConsumer doTask) {
        for (int visited = 0; visited < workers; visited++) {
            int owner = (worker + visited) % workers;
            int end = Ints.shareStart(tasks, workers, owner + 1);
            while (next.get(owner * SPACING) < end) {
                int task = next.getAndIncrement(owner * SPACING);
                if (task < end) {
                    doTask.accept(task);
                }
            }
        }
    }
}
