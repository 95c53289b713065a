package gradus.grading.schedule;

import static java.util.stream.Collectors.joining;

import gradus.grading.schedule.jdk.ThreadHooks;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.apache.commons.lang3.function.FailableRunnable;
import org.jspecify.annotations.Nullable;

/**
 * Calls a submission on the scheduler. The parent sets the schedule of the following calls with the request {@code
 * schedule KIND NUMBER}, and asks for {@code observed} afterwards.
 */
public final class ScheduledCalls {
    /** The name of the class loader that holds a submission. */
    public static final String LOADER = "submission";

    public static final String SCHEDULE = "schedule", OBSERVED = "observed", COLLIDED = "collided", SITES = "sites";

    /** So many disturbed calls find the sites at which threads meet. */
    public static final int LEARNING_CALLS = 4;

    /** The number of each kind is: nothing; which of the schedules; which of the contended sites; the threads. */
    public enum Kind {
        CALM,
        DISTURBED,
        PAUSED,
        LOCKSTEP
    }

    /** No thread could go on, or none would. The first line is the reason. */
    public static final class Stuck extends Exception {
        Stuck(String lines) {
            super(lines);
        }
    }

    private static final long SPIN_LIMIT = 100_000_000;
    private static final int SHOWN_THREADS = 6;

    private final Scheduler scheduler = Scheduler.INSTANCE;
    private final BitSet contended = new BitSet();
    private Kind kind = Kind.CALM;
    private int number;
    private int[] sites = {};
    private CallSize size = new CallSize(0, 0);

    public ScheduledCalls() {
        ThreadHooks.install(new ThreadOperations(scheduler));
    }

    /** The innermost line of the thread's stack that is the submission's, such as "Matmul.java:12". */
    public static Optional<String> placeOf(Thread thread) {
        return Arrays.stream(thread.getStackTrace())
                .filter(frame -> LOADER.equals(frame.getClassLoaderName()))
                .findFirst()
                .map(frame -> frame.getFileName() + ":" + frame.getLineNumber());
    }

    public String answer(List<String> words) {
        return switch (words.getFirst()) {
            case SCHEDULE -> {
                kind = Kind.valueOf(words.get(1));
                number = Integer.parseInt(words.get(2));
                yield "";
            }
            case SITES -> {
                sites = contended.stream().toArray();
                yield String.valueOf(sites.length);
            }
            case COLLIDED -> String.valueOf(scheduler.policy() instanceof Interleaving order && order.hasCollision());
            default -> String.join("\n", scheduler.policy().report());
        };
    }

    /** Returns as the call does, with every other thread of the submission stopped where it is. */
    public void run(CallSize size, float @Nullable [] output, FailableRunnable<Throwable> call) throws Throwable {
        this.size = size;
        Policy policy = switch (kind) {
            case CALM -> Interleaving.calm(size);
            case DISTURBED -> Interleaving.disturbed(number, size, contended);
            case PAUSED -> new PausedThread(size, contended, sites[number]);
            case LOCKSTEP -> new Lockstep(size, number, output);
        };
        AtomicReference<@Nullable Throwable> thrown = new AtomicReference<>();
        Thread caller = Thread.ofPlatform().name("caller").unstarted(() -> {
            try {
                call.run();
            } catch (Throwable e) {
                thrown.set(e);
            }
            scheduler.inTurn(scheduler::halt);
        });
        ManagedThread managed = scheduler.manage(caller);
        caller.start();
        Scheduler.Halt halt = scheduler.run(policy, SPIN_LIMIT + 16 * size.quietSteps(), managed);
        if (halt != Scheduler.Halt.RETURNED) {
            throw stuck(policy, halt);
        }
        Throwable failure = thrown.get();
        if (failure != null) {
            settle();
            throw failure;
        }
    }

    /** Lets the threads that the call left running finish, as they would in time. */
    public void settle() throws InterruptedException {
        scheduler.settle(kind == Kind.CALM ? size.allSteps() : 100_000);
    }

    private static Stuck stuck(Policy policy, Scheduler.Halt halt) {
        Stream<String> places = policy.threadsThatRan().stream()
                .sorted(Comparator.comparingInt(thread -> thread.id))
                .flatMap(thread -> thread.place().stream()
                        .map(place -> policy.nameOf(thread)
                                + switch (thread.state) {
                                    case RUNNABLE -> " spins at ";
                                    case WAITING_FOR_LOCK -> " waits for a lock at ";
                                    default -> " waits at ";
                                }
                                + place))
                .limit(SHOWN_THREADS);
        Stream<String> story =
                policy instanceof Interleaving ? policy.report().stream().skip(1) : Stream.empty();
        String reason = halt == Scheduler.Halt.DEADLOCK
                ? "Deadlock: every thread waits for another."
                : "It loops without end, and gets no further.";
        return new Stuck(Stream.concat(places, story).collect(joining("\n", reason + "\n", "")));
    }
}
