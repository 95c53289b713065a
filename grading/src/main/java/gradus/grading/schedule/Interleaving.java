package gradus.grading.schedule;

import gradus.grading.schedule.ManagedThread.State;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One seeded order of the threads, for finding races. A thread runs until it waits, unless the tactic pauses it. Pauses
 * go to the sites at which earlier calls saw threads meet, so a window of one instruction is hit within a few calls.
 */
class Interleaving extends Policy {
    enum Tactic {
        /** No pause at all. A race then does no harm, and what is still wrong has another cause. */
        CALM,
        /** One thread is held at one site until the others can go no further. */
        HOLD_ONE,
        /** Most threads that reach one site are held there, and then go on one by one. */
        HOLD_ALL,
        /** At every contended site, a coin decides whether another thread goes on. */
        COIN,
        /** Turns of random length, which also reach races through calls that no hook sees, such as arraycopy. */
        SHORT_TURNS
    }

    private static final int MOST_PAUSES_AT_A_SITE = 24;

    /** Taking a busy thread for a spinning one only makes another schedule, so a disturbed call need not wait long. */
    private static final long SHORT_SPIN = 5_000;

    private static final int YIELDS_PER_SPIN = 64;

    /** A busy machine can hold a thread up for this long, so no shorter wait proves that the thread has finished. */
    private static final long SHORT_WAIT_NANOS = 1_000_000_000;

    private static final Set<Class<?>> NOT_THREAD_SAFE = Set.of(
            ArrayList.class,
            LinkedList.class,
            ArrayDeque.class,
            PriorityQueue.class,
            HashMap.class,
            LinkedHashMap.class,
            TreeMap.class,
            HashSet.class,
            LinkedHashSet.class,
            TreeSet.class);

    /** A thread that is paused at its call on a collection. */
    private record Resizing(Object collection, int site) {}

    final AccessLog log;
    final List<ManagedThread> held = new ArrayList<>();

    private final Tactic tactic;
    private final CallSize size;
    private final BitSet contended;
    private final SplittableRandom random;
    private final int trap;
    private final long spinSteps;

    /** The threads that have spun for a whole turn since any other thread last got further. */
    private final Set<ManagedThread> spinning = new HashSet<>(), spunLastTurn = new HashSet<>();

    private final Map<ManagedThread, Resizing> resizing = new LinkedHashMap<>();
    private List<String> collision = List.of();
    private int arrivalsToSkip, returnedAt = Integer.MAX_VALUE;

    /** So that a loop which polls does not crowd the workers out. */
    private int timeoutsLeft = 32;

    private long stepsInARow, shortTurnSteps;
    private @Nullable ManagedThread goesOn, last;

    /** @param trap the site at which threads are held */
    Interleaving(Tactic tactic, CallSize size, BitSet contended, long seed, int trap, int arrivalsToSkip) {
        this.tactic = tactic;
        this.size = size;
        this.contended = contended;
        this.trap = trap;
        this.arrivalsToSkip = arrivalsToSkip;
        random = new SplittableRandom(seed);
        log = new AccessLog(contended);
        spinSteps = seed == 0 ? size.quietSteps() : SHORT_SPIN;
    }

    static Interleaving calm(CallSize size) {
        return new Interleaving(Tactic.CALM, size, new BitSet(), 0, -1, 0);
    }

    /** The first few calls find the contended sites. Single holds come next, since they give the shortest story. */
    static Interleaving disturbed(int index, CallSize size, BitSet contended) {
        Tactic[] mixed = {Tactic.HOLD_ALL, Tactic.COIN, Tactic.HOLD_ONE, Tactic.COIN, Tactic.SHORT_TURNS};
        int[] sites = contended.stream().toArray();
        Tactic tactic = index < ScheduledCalls.LEARNING_CALLS || sites.length == 0
                ? Tactic.SHORT_TURNS
                : index < ScheduledCalls.LEARNING_CALLS + Math.min(sites.length, 12)
                        ? Tactic.HOLD_ONE
                        : mixed[index % mixed.length];
        SplittableRandom random = new SplittableRandom(-index);
        int trap = sites.length == 0 ? -1 : sites[index < 16 ? index % sites.length : random.nextInt(sites.length)];
        return new Interleaving(tactic, size, contended, index + 1L, trap, random.nextInt(1 << random.nextInt(4)));
    }

    @Override
    ManagedThread choose(List<ManagedThread> runnable) {
        if (goesOn != null) {
            return goesOn;
        }
        List<ManagedThread> free = runnable.stream()
                .filter(each -> !held.contains(each) && !spinning.contains(each))
                .toList();
        if (free.isEmpty()) {
            spinning.clear();
            if (!held.isEmpty()) {
                return release();
            }
            free = runnable;
        }
        if (isCalm()) {
            int after = last == null ? Integer.MAX_VALUE : last.id;
            return free.stream().filter(each -> each.id > after).findFirst().orElse(free.getFirst());
        }
        return free.get(random.nextInt(free.size()));
    }

    /** Lets one held thread go on, once no other thread can. */
    ManagedThread release() {
        return held.remove(random.nextInt(held.size()));
    }

    /** Whether threads take their turns in the order of their start. */
    boolean isCalm() {
        return tactic == Tactic.CALM;
    }

    @Override
    Turn turnOf(ManagedThread thread) {
        boolean brief = tactic == Tactic.SHORT_TURNS && shortTurnSteps < size.allSteps() - size.quietSteps() + 2000;
        long steps = brief ? 1 + random.nextLong(20 + size.operations() / 16) : spinSteps;
        return new Turn(steps, Long.MAX_VALUE, steps / YIELDS_PER_SPIN);
    }

    @Override
    void ran(ManagedThread thread, long steps, long operations, boolean usedUp) {
        shortTurnSteps += steps;
        stepsInARow = thread.equals(goesOn) ? stepsInARow + steps : steps;
        boolean longTurn = usedUp && steps >= spinSteps && tactic != Tactic.SHORT_TURNS;
        goesOn = longTurn && operations > 0 && stepsInARow < size.allSteps() ? thread : null;
        last = thread;
        boolean spun = usedUp && goesOn == null && thread.state == State.RUNNABLE;
        // On its way into a spin, a thread may have done what the others wait for.
        if (!spun || spunLastTurn.add(thread)) {
            spinning.clear();
        }
        if (spun) {
            spinning.add(thread);
            thread.clock += NANOS_PER_OPERATION * steps;
        } else {
            spunLastTurn.remove(thread);
        }
    }

    @Override
    void started(ManagedThread thread) {
        log.started(thread);
    }

    @Override
    void returned() {
        returnedAt = log.all().size();
    }

    @Override
    boolean tracksAccesses() {
        return tactic != Tactic.CALM;
    }

    @Override
    boolean pausesAt(ManagedThread thread, Object target, int site) {
        if (!contended.get(site) || log.passes(thread, site) >= MOST_PAUSES_AT_A_SITE) {
            return false;
        }
        boolean holds = site == trap
                && switch (tactic) {
                    case HOLD_ONE -> arrivalsToSkip-- == 0;
                    case HOLD_ALL -> random.nextInt(5) > 0;
                    default -> false;
                };
        if (holds) {
            held.add(thread);
        }
        boolean pauses = holds || (tactic == Tactic.COIN && random.nextBoolean());
        if (pauses && resizesUnsafely(target, site)) {
            resizing.put(thread, new Resizing(target, site));
        }
        return pauses;
    }

    /** The JDK's own code is never paused, so two calls that could overlap are reported instead of being overlapped. */
    @Override
    @SuppressWarnings("ReferenceEquality") // Equal collections are not the same one.
    void accessed(ManagedThread thread, Object target, int slot, int site) {
        log.add(thread, target, slot, site);
        if (!resizing.isEmpty() && resizesUnsafely(target, site)) {
            resizing.remove(thread);
            resizing.forEach((other, call) -> {
                if (call.collection == target && collision.isEmpty()) {
                    collision = List.of(
                            "Two threads change one " + target.getClass().getSimpleName()
                                    + " at once, and it is not thread-safe.",
                            nameOf(other) + " began to change `"
                                    + CodeSite.of(call.site).variable() + "` at "
                                    + CodeSite.of(call.site).place() + ";",
                            nameOf(thread) + " changed it at "
                                    + CodeSite.of(site).place() + " meanwhile.");
                }
            });
        }
    }

    @Override
    boolean skipsSleep(long nanos) {
        return tactic != Tactic.CALM && nanos <= SHORT_WAIT_NANOS;
    }

    @Override
    boolean hastensTimeout(long nanos) {
        return tactic == Tactic.SHORT_TURNS && nanos <= SHORT_WAIT_NANOS && timeoutsLeft-- > 0;
    }

    @Override
    List<String> report() {
        return collision.isEmpty()
                ? Stream.concat(Stream.of(""), RaceStory.of(log.all(), returnedAt, this::nameOf).stream())
                        .toList()
                : collision;
    }

    /** The scheduler never reorders memory, so the loop will end here, though it need not on a real machine. */
    void spunOnPlain(ManagedThread thread, String place) {
        collision = List.of(
                "A thread waits for a variable that is not volatile, so it may never see the new value.",
                nameOf(thread) + " spun at " + place + ", where Java may read the variable only once.",
                "Make it volatile or an atomic, or use join. An array's elements are never volatile.");
    }

    boolean hasCollision() {
        return !collision.isEmpty();
    }

    private static boolean resizesUnsafely(Object target, int site) {
        return NOT_THREAD_SAFE.contains(target.getClass()) && CodeSite.of(site).kind() == CodeSite.Kind.RESIZE;
    }
}
