package gradus.grading.mpj;

import static java.util.stream.Collectors.joining;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Finds a deadlock among MPJ's ranks from their threads, however busy the machine is. The multicore device has no
 * thread of its own, so once every unfinished rank waits inside it, nobody is left to wake one. A rank that has
 * threads of its own is left to the time limit.
 */
final class DeadlockWatch {
    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

    /** These calls spin instead of waiting. In so much CPU time, one has looked at every message many times. */
    private static final List<String> SPINNING = List.of("Probe", "Waitany", "Waitsome");

    private static final long SPIN_NANOS = 50_000_000;

    /** A rank may work between two polls, so it is also allowed one poll for each multiplication of the product. */
    private static final long POLLS = 20_000;

    private static final int FRAMES = 64, SHOWN_RANKS = 16;

    /** One look at an unfinished rank. */
    private record Sample(MpjRank rank, ThreadInfo thread, long cpuNanos, long calls, long polls) {
        /** The call that it is in, or the poll that it has just made. */
        String call() {
            String within = MpjCall.nameIn(thread.getStackTrace()), latest = rank.hooks.latestName();
            return within.isEmpty() && MpjApi.polls(latest) ? latest : within;
        }

        /** It changes whenever the rank may have sent or received anything. */
        List<Object> progress() {
            return List.of(rank.number, calls, thread.getWaitedCount(), SPINNING.contains(call()));
        }

        boolean isStuckSince(Sample earlier, long work) {
            return !rank.hasHelpers()
                    && (waits()
                            || (SPINNING.contains(call()) && cpuNanos - earlier.cpuNanos > SPIN_NANOS)
                            || (MpjApi.polls(call()) && polls - earlier.polls > POLLS + work));
        }

        private boolean waits() {
            return thread.getThreadState() == Thread.State.WAITING
                    && Arrays.stream(thread.getStackTrace())
                            .map(StackTraceElement::getClassName)
                            .filter(name -> !name.equals(Object.class.getName()))
                            .limit(1)
                            .anyMatch(name -> name.matches("(xdev|mpjdev)\\..*"));
        }

        String place() {
            return "waits"
                    + Arrays.stream(thread.getStackTrace())
                            .filter(frame -> rank.code.getName().equals(frame.getClassLoaderName()))
                            .findFirst()
                            .map(frame -> " at " + frame.getFileName() + ":" + frame.getLineNumber())
                            .orElse("")
                    + ", in " + rank.hooks.describe(call());
        }
    }

    private final List<MpjRank> ranks;

    private final long work;

    /** The first look since any rank made progress, or since all seemed stuck. */
    private List<Sample> first = List.of();

    private boolean seemedStuck;

    /** @param work the multiplications of the product */
    DeadlockWatch(List<MpjRank> ranks, long work) {
        this.ranks = ranks;
        this.work = work;
    }

    /** The likely cause, and then a line for each rank. Ask again and again, since it compares with earlier looks. */
    Optional<String> deadlock(List<MpjRank> unfinished) {
        long[] ids =
                unfinished.stream().mapToLong(rank -> rank.thread.threadId()).toArray();
        ThreadInfo[] threads = THREADS.getThreadInfo(ids, FRAMES); // All at one instant.
        List<Sample> now = IntStream.range(0, ids.length)
                .mapToObj(index -> sample(unfinished.get(index), threads[index]))
                .toList();
        if (now.isEmpty() || !progress(now).equals(progress(first))) {
            first = now;
            seemedStuck = false;
            return Optional.empty();
        }
        if (IntStream.range(0, ids.length).allMatch(index -> now.get(index).isStuckSince(first.get(index), work))) {
            if (seemedStuck) {
                return Optional.of(report(now));
            }
            // A rank may have spun while a message was still being sent. Now each must spin again, with none on its
            // way.
            first = now;
            seemedStuck = true;
        }
        return Optional.empty();
    }

    private static Sample sample(MpjRank rank, ThreadInfo thread) {
        return new Sample(
                rank,
                thread,
                THREADS.getThreadCpuTime(thread.getThreadId()),
                rank.hooks.calls(name -> !MpjApi.polls(name)),
                rank.hooks.calls(MpjApi::polls));
    }

    private static List<List<Object>> progress(List<Sample> samples) {
        return samples.stream().map(Sample::progress).toList();
    }

    private String report(List<Sample> waiting) {
        return ranks.stream()
                .limit(SHOWN_RANKS)
                .map(rank -> "rank " + rank.number + " "
                        + waiting.stream()
                                .filter(each -> each.rank.equals(rank))
                                .map(Sample::place)
                                .findFirst()
                                .orElse("has returned"))
                .collect(joining(
                        "\n",
                        "Deadlock. " + cause(waiting.stream().map(Sample::call).toList()) + "\n",
                        ""));
    }

    private String cause(List<String> calls) {
        boolean collective = calls.stream().anyMatch(MpjApi.COLLECTIVES::contains);
        if (calls.size() < ranks.size()) {
            return "A rank has returned while another still waits. "
                    + (collective
                            ? "Every rank must call a collective, even one with no rows."
                            : "Each send needs its receive, with the same tag.");
        }
        if (collective) {
            return "All ranks must call the same collectives, in the same order and with the same root.";
        }
        return calls.stream().allMatch(call -> MpjApi.sends(call) && !MpjApi.receives(call))
                ? "Every rank sends first, and a Send may wait for its receive. Use Sendrecv, or post an Irecv first."
                : "No send meets a receive. Compare their ranks and their tags.";
    }
}
