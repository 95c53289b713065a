package gradus.grading.sandbox;

import java.time.Duration;

/**
 * The time that counts against a call's limit. It leaves out a pause of the grader, as by Ctrl-Z, and the time in which
 * the child was ready to run but got no core. So neither can turn a right program into an endless loop.
 */
final class CallClock {
    private final ProcessTree tree;
    private final int cores;
    private final long longestLook;
    private long lastLook = System.nanoTime();
    private double lastCpuSeconds = Double.NaN;
    private long charged, awake;

    /** @param interval how often the caller looks. A gap of twice as much is taken for a pause */
    CallClock(ProcessTree tree, int cores, Duration interval) {
        this.tree = tree;
        this.cores = cores;
        longestLook = 2 * interval.toNanos();
    }

    /** Call it while the child is silent. */
    void look() {
        long passed = sinceLastLook(), wanting = Math.min(tree.threadsWantingACore(), cores);
        double cpuSeconds = tree.cpuSeconds(), given = 1e9 * (cpuSeconds - lastCpuSeconds) / wanting;
        lastLook = System.nanoTime();
        lastCpuSeconds = cpuSeconds;
        awake += passed;
        charged += wanting > 0 && given < passed ? (long) Math.max(0, given) : passed;
    }

    Duration charged() {
        return Duration.ofNanos(charged + sinceLastLook());
    }

    /** All the time that has passed, but for pauses of the grader. */
    Duration awake() {
        return Duration.ofNanos(awake);
    }

    private long sinceLastLook() {
        return Math.min(System.nanoTime() - lastLook, longestLook);
    }
}
