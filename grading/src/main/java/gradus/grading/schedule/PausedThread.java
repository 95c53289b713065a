package gradus.grading.schedule;

import gradus.grading.schedule.AccessLog.Access;
import gradus.grading.schedule.ManagedThread.State;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Pauses the first thread that reaches one contended site, and sees whether it keeps the others out, as a lock would.
 *
 * <p>To wait for the paused thread's result, in a join, a future, a latch or a barrier, is no lock. A lock that is made
 * by hand, from a semaphore, a queue or a spin, differs from those in three ways. The paused thread has itself passed
 * the place where the others are stuck. They are there for the first time. And its next access there is a write from
 * another place: the release.
 */
final class PausedThread extends Interleaving {
    /** A spin loop goes round fewer sites than this. */
    private static final int SPIN_WINDOW = 12;

    /** A thread that could not go on, with the accesses that it was repeating or waiting in. */
    private record Stuck(ManagedThread thread, List<Access> at, boolean firstTime) {}

    private final int trap;
    private final List<Stuck> stuck = new ArrayList<>();
    private final Map<ManagedThread, String> behindJdkLock = new LinkedHashMap<>();
    private @Nullable ManagedThread paused;

    /** The collection that the held thread was about to call, if that takes a lock inside the JDK. */
    private @Nullable Object lockedCollection;

    private int resumedAt;

    PausedThread(CallSize size, BitSet contended, int trap) {
        super(Tactic.HOLD_ONE, size, contended, 0, trap, 0);
        this.trap = trap;
    }

    @Override
    boolean isCalm() {
        return true;
    }

    @Override
    boolean pausesAt(ManagedThread thread, Object target, int site) {
        boolean pauses = super.pausesAt(thread, target, site);
        if (pauses && locksInside(target)) {
            lockedCollection = target;
        }
        return pauses;
    }

    /** The JDK's own code is never paused, so a call that would have had to wait is noted instead. */
    @Override
    @SuppressWarnings("ReferenceEquality") // Equal collections are not the same one.
    void accessed(ManagedThread thread, Object target, int slot, int site) {
        super.accessed(thread, target, slot, site);
        if (target == lockedCollection && paused == null && CodeSite.of(site).writes()) {
            behindJdkLock.putIfAbsent(thread, CodeSite.of(site).place());
        }
    }

    /** A first-in, first-out queue is left out: it hands work over, as the one inside every executor does. */
    private static boolean locksInside(Object target) {
        return Monitors.isUsedByJdk(target)
                || target instanceof PriorityBlockingQueue
                || target instanceof CopyOnWriteArrayList
                || target instanceof CopyOnWriteArraySet;
    }

    @Override
    ManagedThread release() {
        paused = super.release();
        resumedAt = log.all().size();
        List<ManagedThread> others = threadsThatRan().stream()
                .filter(thread -> !thread.equals(paused) && thread.state != State.ENDED)
                .sorted(Comparator.comparingInt(thread -> thread.id))
                .toList();
        others.forEach(thread -> thread.place().ifPresent(place -> note(thread, place)));
        return Objects.requireNonNull(paused);
    }

    private void note(ManagedThread thread, String place) {
        List<Access> own = log.by(thread);
        if (thread.state == State.WAITING_FOR_LOCK
                || (thread.state == State.ESCAPED && thread.thread.getState() == Thread.State.BLOCKED)) {
            behindJdkLock.put(thread, place);
        } else if (!own.isEmpty()) {
            boolean spins = thread.state == State.RUNNABLE;
            if (spins || own.getLast().site().place().equals(place) || thread.parkedByItself()) {
                List<Access> at = own.subList(Math.max(0, own.size() - (spins ? SPIN_WINDOW : 1)), own.size());
                Set<CodeSite> loop = at.stream().map(Access::site).collect(Collectors.toSet());
                boolean firstTime = own.stream()
                        .dropWhile(access -> !access.site().equals(at.getLast().site()))
                        .allMatch(access -> loop.contains(access.site()));
                stuck.add(new Stuck(thread, at, firstTime));
            }
        }
    }

    /** Empty, or the story of a lock. */
    @Override
    List<String> report() {
        if (paused == null) {
            return List.of();
        }
        Map<ManagedThread, String> keptOut = new LinkedHashMap<>(behindJdkLock);
        List<Access> own = log.by(paused);
        for (Stuck each : stuck) {
            each.at.stream()
                    .filter(access -> isLock(access, own))
                    .findFirst()
                    .ifPresent(access -> keptOut.put(each.thread, access.site().place()));
        }
        if (keptOut.isEmpty()) {
            return List.of();
        }
        List<String> lines = new ArrayList<>(
                List.of(nameOf(paused) + " was paused at " + CodeSite.of(trap).place() + ";"));
        if (lockedCollection != null) {
            lines.add("each call on a " + lockedCollection.getClass().getSimpleName() + " takes its lock;");
        }
        keptOut.entrySet().stream()
                .limit(3)
                .forEach(entry -> lines.add(nameOf(entry.getKey()) + " could not get past " + entry.getValue() + ";"));
        lines.add("only when " + nameOf(paused) + " went on could the others.");
        return lines;
    }

    private boolean isLock(Access waiting, List<Access> ofPaused) {
        CodeSite site = waiting.site();
        return ofPaused.stream()
                        .anyMatch(access ->
                                access.index() < resumedAt && access.site().equals(site))
                && stuck.stream()
                        .allMatch(each -> each.firstTime
                                || each.at.stream().noneMatch(at -> at.site().equals(site)))
                && ofPaused.stream()
                        .filter(access ->
                                access.index() >= resumedAt && access.location().equals(waiting.location()))
                        .limit(1)
                        .anyMatch(access ->
                                access.site().writes() && !access.site().equals(site));
    }
}
