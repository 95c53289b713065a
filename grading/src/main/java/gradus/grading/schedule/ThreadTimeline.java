package gradus.grading.schedule;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** What one thread did during a call, in simulated time. */
final class ThreadTimeline {
    enum Activity {
        MULTIPLYING('#'),
        /** Running without multiplying: copying, searching or spinning. */
        BUSY('~'),
        LOCKED_OUT('x'),
        WAITING('.');

        final char mark;

        Activity(char mark) {
            this.mark = mark;
        }
    }

    record Interval(Activity activity, long start, long end) {
        long within(long from, long to) {
            return Math.max(0, Math.min(end, to) - Math.max(start, from));
        }
    }

    final String name;
    boolean wroteOutput;

    /** Since its last multiplication. */
    long quietSteps;

    private final List<Interval> intervals = new ArrayList<>();
    private final Map<Activity, Optional<String>> places = new EnumMap<>(Activity.class);
    private Activity inBetween = Activity.WAITING;
    private long lastEnd = -1;
    private boolean stillWaiting;

    ThreadTimeline(String name) {
        this.name = name;
    }

    /** A turn, of which the multiplications are taken to come first. */
    void ran(long start, long multipliedUntil, long end) {
        add(inBetween, lastEnd < 0 ? start : lastEnd, start);
        add(Activity.MULTIPLYING, start, multipliedUntil);
        add(Activity.BUSY, multipliedUntil, end);
        inBetween = Activity.BUSY;
        lastEnd = end;
        stillWaiting = false;
    }

    void waits(Activity how, ManagedThread thread) {
        inBetween = how;
        stillWaiting = true;
        notePlace(how, thread);
    }

    /** Keeps the first place only, since a stack trace is slow. */
    void notePlace(Activity activity, ManagedThread thread) {
        places.computeIfAbsent(activity, _ -> thread.place());
    }

    Optional<String> placeOf(Activity activity) {
        return places.getOrDefault(activity, Optional.empty());
    }

    List<Interval> intervals(Activity activity) {
        Stream<Interval> open =
                stillWaiting ? Stream.of(new Interval(inBetween, lastEnd, Long.MAX_VALUE)) : Stream.empty();
        return Stream.concat(intervals.stream(), open)
                .filter(interval -> interval.activity == activity)
                .toList();
    }

    long time(Activity activity, long from, long to) {
        return intervals(activity).stream()
                .mapToLong(interval -> interval.within(from, to))
                .sum();
    }

    long operations() {
        return time(Activity.MULTIPLYING, 0, Long.MAX_VALUE) / Policy.NANOS_PER_OPERATION;
    }

    /** One mark for each column, for what the thread mostly did then. */
    String draw(long from, long to, int columns) {
        StringBuilder marks = new StringBuilder();
        for (int column = 0; column < columns; column++) {
            long start = from + (to - from) * column / columns, end = from + (to - from) * (column + 1) / columns;
            Activity most = Collections.max(
                    List.of(Activity.values()), Comparator.comparingLong(each -> time(each, start, end)));
            marks.append(time(most, start, end) == 0 ? ' ' : most.mark);
        }
        return marks.toString();
    }

    private void add(Activity activity, long start, long end) {
        if (end > start) {
            boolean continues = !intervals.isEmpty()
                    && intervals.getLast().activity == activity
                    && intervals.getLast().end == start;
            intervals.add(new Interval(activity, continues ? intervals.removeLast().start : start, end));
        }
    }
}
