package gradus.grading.mpj;

import static java.util.stream.Collectors.joining;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Finds a deadlock among MPJ's ranks from their threads, however busy the machine is. The multicore device has no
 * thread of its own, so once every unfinished rank waits inside it, nobody is left to wake one. A rank that has
 * threads of its own is left to the time limit.
 */
final class DeadlockWatch {
    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

    /** Probe spins instead of waiting. In so much CPU time it has looked at every message many times. */
    private static final long PROBE_NANOS = 50_000_000;

    private static final int FRAMES = 64, SHOWN_RANKS = 16;

    private final List<MpjRank> ranks;
    private List<Long> progress = List.of();
    private final long[] cpuAtProgress;

    DeadlockWatch(List<MpjRank> ranks) {
        this.ranks = ranks;
        cpuAtProgress = new long[ranks.size()];
    }

    /** The likely cause, and then a line for each rank. Ask again and again, since it compares with the last time. */
    Optional<String> deadlock(List<MpjRank> unfinished) {
        long[] ids =
                unfinished.stream().mapToLong(rank -> rank.thread.threadId()).toArray();
        ThreadInfo[] threads = THREADS.getThreadInfo(ids, FRAMES); // All at one instant.
        List<Long> before = progress;
        progress = Stream.concat(
                        unfinished.stream().map(rank -> rank.hooks.calls(_ -> true)),
                        Arrays.stream(threads).map(ThreadInfo::getWaitedCount))
                .toList();
        boolean moved = !progress.equals(before), stuck = !moved && !unfinished.isEmpty();
        Map<MpjRank, ThreadInfo> places = new HashMap<>();
        for (int index = 0; index < threads.length; index++) {
            MpjRank rank = unfinished.get(index);
            long cpu = THREADS.getThreadCpuTime(ids[index]);
            if (moved || !probes(threads[index])) {
                cpuAtProgress[rank.number] = cpu;
            }
            stuck &= !rank.hasHelpers() && (waits(threads[index]) || cpu - cpuAtProgress[rank.number] > PROBE_NANOS);
            places.put(rank, threads[index]);
        }
        return stuck ? Optional.of(report(places)) : Optional.empty();
    }

    private String report(Map<MpjRank, ThreadInfo> places) {
        return ranks.stream()
                .limit(SHOWN_RANKS)
                .map(rank -> "rank " + rank.number
                        + (places.containsKey(rank) ? place(rank, places.get(rank)) : " has returned"))
                .collect(joining(
                        "\n",
                        "Deadlock. "
                                + cause(places.values().stream()
                                        .map(DeadlockWatch::call)
                                        .toList()) + "\n",
                        ""));
    }

    private String cause(List<String> calls) {
        boolean collective = calls.stream().anyMatch(MpjApi.COLLECTIVES::contains);
        if (calls.size() < ranks.size()) {
            return "A rank has returned while another still waits for it. "
                    + (collective
                            ? "Every rank must call a collective, even one with no rows."
                            : "Each send needs its receive, with the same tag.");
        }
        if (collective) {
            return "All ranks must call the same collectives, in the same order and with the same root.";
        }
        return calls.stream().allMatch(call -> call.matches("\\w?[Ss]end"))
                ? "Every rank sends first, and a Send may wait for its receive. Use Sendrecv, or post an Irecv first."
                : "No send meets a receive. Compare their ranks and their tags.";
    }

    private static String place(MpjRank rank, ThreadInfo thread) {
        String call = call(thread);
        MpjCall latest = rank.hooks.latest;
        return " waits"
                + Arrays.stream(thread.getStackTrace())
                        .filter(frame -> rank.code.getName().equals(frame.getClassLoaderName()))
                        .findFirst()
                        .map(frame -> " at " + frame.getFileName() + ":" + frame.getLineNumber())
                        .orElse("")
                + ", in " + (latest != null && latest.name().equals(call) ? latest.describe() : call);
    }

    /** The outermost of MPJ's methods on the stack, which is the one that the student called. */
    private static String call(ThreadInfo thread) {
        return Arrays.stream(thread.getStackTrace())
                .filter(frame -> frame.getClassName().startsWith("mpi."))
                .map(StackTraceElement::getMethodName)
                .reduce("MPI", (_, outer) -> outer);
    }

    private static boolean waits(ThreadInfo thread) {
        return thread.getThreadState() == Thread.State.WAITING
                && Arrays.stream(thread.getStackTrace())
                        .map(StackTraceElement::getClassName)
                        .filter(name -> !name.equals(Object.class.getName()))
                        .limit(1)
                        .anyMatch(name -> name.matches("(xdev|mpjdev)\\..*"));
    }

    private static boolean probes(ThreadInfo thread) {
        return call(thread).equals("Probe");
    }
}
