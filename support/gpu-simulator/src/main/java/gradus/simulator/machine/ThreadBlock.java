package gradus.simulator.machine;

import gradus.simulator.machine.Fault.Kind;
import gradus.simulator.ptx.Space;
import gradus.simulator.ptx.Variable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** A block's warps, its shared memory and its barriers. When a block ends, the object is used for the next one. */
public final class ThreadBlock {
    public static final int BARRIERS = 16;

    private static final int STEPS_PER_TURN = 200_000;

    /** How a turn ended. */
    enum State {
        RUNNING,
        /** It spins on global memory, which another block of the launch may have to write. */
        WAITS_FOR_BLOCK,
        /** It spins on the clock, or on memory that the host or another stream writes. */
        WAITS_FOR_OUTSIDE,
        DONE
    }

    /**
     * One warp's arrival at a barrier.
     *
     * @param threads how many the barrier waits for
     * @param samePlace whether all must come to the same instruction, as they must for __syncthreads()
     * @param votes the lanes whose predicate is true, for __syncthreads_count() and its kin
     * @param finish given the sum of the votes, what the lanes do when the barrier opens; null if they do not wait
     */
    public record Arrival(
            int threads,
            boolean samePlace,
            int votes,
            @Nullable IntFunction<Operation> finish) {}

    private static final class Barrier {
        final List<Warp> warps = new ArrayList<>();
        final List<Waiter> waiters = new ArrayList<>();
        int threads;
        int votes;
    }

    private record Waiter(Warp warp, WarpPath path, IntFunction<Operation> finish) {}

    public final KernelLaunch launch;
    public final RaceDetector races;

    private final int threads;
    private final List<Warp> warps = new ArrayList<>();
    private final Barrier[] barriers = new Barrier[BARRIERS];
    private final @Nullable Region[] shared;
    private long number;
    private State state = State.RUNNING;

    /** The likeliest cause among the faults that did not stop the block. */
    private @Nullable Fault found;

    ThreadBlock(KernelLaunch launch) {
        this.launch = launch;
        threads = (int) launch.grid().threads().count();
        races = new RaceDetector(this, threads);
        shared = new Region[launch.program.sharedVariables().size() + 1];
        Arrays.setAll(barriers, _ -> new Barrier());
        for (int first = 0; first < threads; first += Warp.LANES) {
            warps.add(new Warp(this, first));
        }
    }

    void restart(long number) {
        this.number = number;
        races.restart(number);
        warps.forEach(warp -> warp.restart(-1 >>> Math.max(0, warp.firstThread + Warp.LANES - threads)));
        Arrays.stream(shared).filter(Objects::nonNull).forEach(ThreadBlock::forget);
    }

    public long number() {
        return number;
    }

    /** Gives the warps turns, in order, until the block ends, waits, or has had a turn of its own. */
    State run() {
        long start = launch.steps;
        races.startTurn();
        state = State.RUNNING;
        while (state == State.RUNNING && launch.steps - start < STEPS_PER_TURN) {
            boolean ran = false;
            for (Warp warp : warps) {
                ran |= warp.run();
            }
            if (!ran) {
                requireAllEnded();
                state = State.DONE;
            }
        }
        if (state == State.DONE && found != null) {
            throw found;
        }
        return state;
    }

    void spun(Space space, boolean outsideLaunch) {
        if (space == Space.GLOBAL) {
            state = outsideLaunch ? State.WAITS_FOR_OUTSIDE : State.WAITS_FOR_BLOCK;
        }
    }

    public void arrive(Warp warp, int lanes, int id, Arrival arrival) {
        Barrier barrier = barriers[id];
        if (arrival.finish != null) {
            WarpPath path = warp.suspend();
            Waiter first = barrier.waiters.isEmpty() ? null : barrier.waiters.getFirst();
            if (arrival.samePlace && first != null && first.path.next != path.next) {
                throw divergence(
                        first.warp,
                        first.path,
                        warp.thread(lanes) + " waits at another one, at " + launch.line(warp.line()));
            }
            barrier.waiters.add(new Waiter(warp, path, arrival.finish));
        }
        barrier.warps.add(warp);
        barrier.threads += Integer.bitCount(lanes);
        barrier.votes += Integer.bitCount(arrival.votes & lanes);
        if (barrier.threads >= arrival.threads) {
            barriers[id] = new Barrier();
            warp.passedBarrier = true;
            races.passedBarrier(barrier.warps, barrier.threads == threads);
            barrier.waiters.forEach(waiter -> waiter.warp.resume(waiter.path, waiter.finish.apply(barrier.votes)));
        }
    }

    /** Whether a fault of this kind would be the likeliest cause so far. */
    boolean isWorthReporting(Kind kind) {
        return found == null || kind.compareTo(found.kind()) < 0;
    }

    /** The block runs on to its end, since a later fault may explain this one. */
    void report(Fault fault) {
        found = fault;
    }

    @Nullable
    Fault found() {
        return found;
    }

    /** The shared variable that a generic address lies in or near. */
    @Nullable
    Region sharedNear(long address) {
        long variable = Addresses.sharedVariableAt(address);
        if (variable < shared.length && shared[(int) variable] == null) {
            shared[(int) variable] = newShared((int) variable);
        }
        return variable < shared.length ? shared[(int) variable] : null;
    }

    private Region newShared(int number) {
        Variable variable = number == Program.DYNAMIC_SHARED
                ? null
                : launch.program.sharedVariables().get(number - 1);
        String name = variable == null ? "the dynamic shared memory" : "the shared variable " + variable.sourceName();
        int bytes = variable == null ? launch.grid().sharedBytes() : (int) variable.bytes();
        Region region = new Region(name, Space.SHARED, 0, Addresses.SHARED + Addresses.ofSharedVariable(number), bytes);
        forget(region);
        return region;
    }

    private static void forget(Region shared) {
        shared.setUndefined(0, shared.bytes, Undefined.NEVER_WRITTEN.origin());
    }

    /** No warp can run. So either all have ended, or some wait for threads that will never come. */
    private void requireAllEnded() {
        for (Warp warp : warps) {
            WarpPath path = warp.waiting(true);
            if (path != null) {
                String absent = warp.thread(path.members & warp.alive() & ~path.lanes);
                throw divergence(warp, path, absent + ", which its mask names, waits elsewhere");
            }
        }
        for (Warp warp : warps) {
            WarpPath path = warp.waiting(false);
            if (path != null) {
                throw divergence(warp, path, firstEnded());
            }
        }
    }

    private String firstEnded() {
        return warps.stream()
                .filter(warp -> warp.firstThread + Integer.numberOfTrailingZeros(~warp.alive()) < threads)
                .filter(warp -> warp.alive() != -1)
                .findFirst()
                .map(warp -> warp.thread(~warp.alive()) + " has ended without reaching it")
                .orElse("the other threads wait at another barrier");
    }

    private Fault divergence(Warp warp, WarpPath path, String other) {
        return new Fault(
                Kind.DIVERGENT_BARRIER,
                launch.line(Objects.requireNonNull(path.waitingAt).line()),
                warp.thread(path.lanes) + " waits here, but " + other
                        + ". All threads must reach the same barrier, so none may skip it or return before it.");
    }
}
