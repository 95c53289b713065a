package gradus.grading.gpus;

import java.util.Arrays;

/**
 * When each GPU's kernels would end if time were counted in multiplications. It shows whether the host keeps the GPUs
 * busy together, on any machine and without a clock.
 */
final class KernelTimeline {
    private final long[] work, busyUntil;
    private long host;

    KernelTimeline(int gpus) {
        work = new long[gpus];
        busyUntil = new long[gpus];
    }

    void launched(int gpu, long multiplications) {
        work[gpu] += multiplications;
        busyUntil[gpu] = Math.max(busyUntil[gpu], host) + multiplications;
    }

    void awaited(int gpu) {
        host = Math.max(host, busyUntil[gpu]);
    }

    long work() {
        return Arrays.stream(work).sum();
    }

    long span() {
        return Arrays.stream(busyUntil).max().orElse(0);
    }

    String hint() {
        return span() > Arrays.stream(work).max().orElse(0)
                ? "The host waited for one GPU before it launched on another, so they took turns. download and minima"
                        + " wait: launch on every GPU before you call either."
                : "The GPUs did " + Arrays.toString(work) + " multiplications. Give each an equal band of rows.";
    }
}
