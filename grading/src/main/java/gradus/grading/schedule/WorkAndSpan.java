package gradus.grading.schedule;

import gradus.grading.schedule.ThreadTimeline.Activity;
import gradus.grading.schedule.ThreadTimeline.Interval;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * The work and the span of a {@link Lockstep} call, and what holds its speedup back. Both are counted in the problem's
 * own operations, so a thread that idles or spins adds nothing to either.
 */
final class WorkAndSpan {
    /** A tile of four rows, for a task of one row, multiplies four times what is needed. */
    private static final double MOST_PADDING = 4.2;

    private static final int SHOWN_THREADS = 10, COLUMNS = 56;
    private final List<ThreadTimeline> all, workers;
    private final int threads;
    private final boolean padded;
    private final long work, span, from, to;

    /** @param padded whether honest code may do more than is needed, as a product's tiles do. Otherwise that earns nothing */
    WorkAndSpan(List<ThreadTimeline> all, long needed, int threads, boolean padded) {
        this.all = all;
        this.threads = threads;
        // If the threads that wrote the output could have computed all of it, the others' arithmetic went unused.
        List<ThreadTimeline> writers =
                all.stream().filter(each -> each.wroteOutput).toList();
        boolean writersSuffice = padded && operations(writers) >= needed;
        workers = (writersSuffice ? writers : all)
                .stream().filter(each -> each.operations() > 0).toList();
        long most = padded ? (long) (MOST_PADDING * needed) : needed;
        work = writersSuffice ? operations(workers) : Math.min(operations(workers), most);
        this.padded = padded;
        List<Interval> busy = workers.stream()
                .flatMap(each -> each.intervals(Activity.MULTIPLYING).stream())
                .sorted(Comparator.comparingLong(Interval::start))
                .toList();
        long covered = 0, reached = 0;
        for (Interval interval : busy) {
            covered += interval.within(reached, Long.MAX_VALUE);
            reached = Math.max(reached, interval.end());
        }
        // Where only needed work counts, starting more threads than were asked for must not hide the rest.
        span = Math.max(covered / Policy.NANOS_PER_OPERATION, padded ? 0 : operations(workers) / threads);
        from = busy.isEmpty() ? 0 : busy.getFirst().start();
        to = reached;
    }

    /** A line with the work, the span, the workers and the likely mistake's name; its words; and the timeline. */
    List<String> report() {
        Map.Entry<String, String> mistake = mistake();
        List<String> lines = new ArrayList<>(
                List.of(work + " " + span + " " + workers.size() + " " + mistake.getKey(), mistake.getValue()));
        all.stream()
                .limit(SHOWN_THREADS)
                .forEach(each -> lines.add(String.format("%-10s |%s|", each.name, each.draw(from, to, COLUMNS))));
        if (all.size() > SHOWN_THREADS) {
            lines.add("and " + (all.size() - SHOWN_THREADS) + " more");
        }
        return lines;
    }

    private Map.Entry<String, String> mistake() {
        List<ThreadTimeline> others =
                all.stream().filter(each -> !workers.contains(each)).toList();
        long largest =
                workers.stream().mapToLong(ThreadTimeline::operations).max().orElse(0);
        if (all.size() == 1) {
            return Map.entry(
                    "one-thread",
                    "the caller does all the work, and no other thread ever runs. A thread needs"
                            + " start(), not run(), and a stream needs parallel().");
        }
        if (holdsBack(all, Activity.LOCKED_OUT)) {
            return Map.entry(
                    "lock-around-work",
                    "the work is done under a lock, so the threads take turns. They wait"
                            + place(all, Activity.LOCKED_OUT)
                            + ". Compute outside the lock, and lock only what is shared.");
        }
        if (workers.size() <= 1) {
            return alone(others);
        }
        if (!padded && operations(workers) > 1.5 * work && span < 2.0 * operations(workers) / threads) {
            return Map.entry(
                    "extra-work",
                    String.format(
                            Locale.ROOT,
                            "the threads are busy, but together they do %.1f times the work of a sequential program, and only work that is needed counts. Look for passes that can be merged, and for work that is repeated.",
                            (double) operations(workers) / work));
        }
        if (span > 1.5 * largest) {
            return inTurns();
        }
        if (largest * workers.size() > 1.3 * operations(workers)) {
            return Map.entry(
                    "uneven-shares",
                    "the shares are uneven. One thread does " + 100 * largest / operations(workers)
                            + "% of the work, and the others have to wait for it.");
        }
        return Map.entry(
                "too-few-threads",
                "only " + workers.size() + " threads get any work, of the " + threads
                        + " that were asked for. Use the parameter threads, and cut the work into at least so many pieces.");
    }

    private Map.Entry<String, String> inTurns() {
        List<ThreadTimeline> started =
                workers.stream().filter(each -> !each.equals(all.getFirst())).toList();
        for (Activity waiting : List.of(Activity.BUSY, Activity.WAITING)) {
            if (holdsBack(started, waiting) && !place(started, waiting).isEmpty()) {
                return Map.entry(
                        "taking-turns",
                        "the threads take turns: while one works, the others wait" + place(started.reversed(), waiting)
                                + ". Let each do its share without waiting for another's.");
            }
        }
        return Map.entry(
                "start-join",
                "each share is waited for" + place(all, Activity.WAITING) + " before the next is"
                        + " started. Start them all in one loop, and wait for them in a second loop.");
    }

    private Map.Entry<String, String> alone(List<ThreadTimeline> others) {
        if (operations(others) > work / 10) {
            return Map.entry(
                    "unused-work",
                    "one thread computes the whole result. What the others compute is not used,"
                            + " or repeats the same cells. Give each thread its own share.");
        }
        if (holdsBack(others, Activity.BUSY)) {
            return Map.entry(
                    "spinning-threads",
                    "one thread does all the work, while the others only spin" + place(others.reversed(), Activity.BUSY)
                            + ".");
        }
        return Map.entry(
                "idle-threads",
                "one thread does all the work, and the others get none. The work must be cut"
                        + " into pieces, and all must be handed out before any is waited for. "
                        + "A pool needs more than one thread, a join straight after its fork leaves nothing to steal, and each stage of a chain waits for the one before.");
    }

    /** Whether the threads together spend a good part of the span in this way. */
    private boolean holdsBack(List<ThreadTimeline> some, Activity activity) {
        return some.stream().mapToLong(each -> each.time(activity, from, to)).sum() > (to - from) / 2;
    }

    private static String place(List<ThreadTimeline> some, Activity activity) {
        return some.stream()
                .flatMap(each -> each.placeOf(activity).stream())
                .findFirst()
                .map(place -> " at " + place)
                .orElse("");
    }

    private static long operations(List<ThreadTimeline> some) {
        return some.stream().mapToLong(ThreadTimeline::operations).sum();
    }
}
