package gradus.simulator.machine;

import gradus.simulator.machine.Fault.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * 32 threads that run each instruction together. Where they branch differently they split into paths, which take turns
 * and join again when they reach the same instruction.
 */
public final class Warp {
    public static final int LANES = Integer.SIZE;

    private static final int STEPS_PER_TURN = 20_000;
    private static final int DEEPEST_CALL = 256;

    /** So many reads of one address that changed nothing make a spin loop. */
    private static final int SPINS = 32;

    public final ThreadBlock block;
    public final AsyncCopies copies = new AsyncCopies(this);

    /** The number of lane 0 among the block's threads. */
    public final int firstThread;

    private final KernelLaunch launch;
    private final Frame kernelFrame;
    private final List<WarpPath> paths = new ArrayList<>();
    private final long[] polledAddresses = new long[8];
    private WarpPath path;
    private Instruction instruction;
    private int alive;
    private int spins;

    /** Set when this warp was the last to reach a barrier. Its turn then ends, so that warp 0 goes on first. */
    boolean passedBarrier;

    Warp(ThreadBlock block, int firstThread) {
        this.block = block;
        this.firstThread = firstThread;
        launch = block.launch;
        kernelFrame = launch.newKernelFrame();
        path = new WarpPath(kernelFrame, 0, 0);
        instruction = kernelFrame.routine.code()[0];
    }

    /** Starts the kernel again, for another block. */
    void restart(int lanes) {
        alive = lanes;
        paths.add(new WarpPath(kernelFrame, 0, lanes));
        copies.clear();
    }

    /** Runs until every path waits or has ended, or the turn is over. Says whether it ran at all. */
    boolean run() {
        long start = launch.steps;
        spins = 0;
        passedBarrier = false;
        while (launch.steps - start < STEPS_PER_TURN && spins < SPINS && !passedBarrier && choosePath()) {
            Frame frame = path.frame;
            do {
                instruction = frame.routine.code()[path.next++];
                step(frame);
            } while (!instruction.endsRun());
            path.arrivedFrom(instruction, frame);
            path.spinning = spins >= SPINS;
            if (path.lanes != 0 && path.priority % 2 == 1) { // It has gone round a loop.
                launch.looped(this, instruction, path);
            }
        }
        return launch.steps > start;
    }

    private void step(Frame frame) {
        int lanes = path.lanes, busy = lanes;
        if (instruction.guard() != Instruction.UNGUARDED) {
            requireDefined(instruction.guard(), lanes, "decides a branch");
            int passing = frame.lanesWhere(instruction.guard());
            lanes &= instruction.negated() ? ~passing : passing;
            if (!(instruction.operation() instanceof Operation.Control)) {
                busy = lanes;
            } else if (lanes != 0) {
                split(lanes);
            }
        }
        launch.steps++;
        launch.counters.instruction(instruction.line(), busy);
        if (lanes != 0) {
            instruction.operation().run(this, lanes);
        }
    }

    private boolean choosePath() {
        WarpPath best = null;
        for (int i = 0; i < paths.size(); i++) {
            WarpPath each = paths.get(i);
            if (each.waitingAt == null && (best == null || each.goesBefore(best))) {
                best = each;
            }
        }
        if (best == null) {
            // A lane that has ended since is no longer waited for.
            for (WarpPath each : paths) {
                if (tryCollective(each)) {
                    return choosePath();
                }
            }
            return false;
        }
        boolean allSpin = best.spinning;
        for (int i = paths.size() - 1; i >= 0; i--) {
            WarpPath each = paths.get(i);
            each.spinning &= !allSpin;
            if (!each.equals(best) && each.canJoin(best)) {
                best.lanes |= paths.remove(i).lanes;
            }
        }
        path = best;
        return true;
    }

    public Frame frame() {
        return path.frame;
    }

    /** The number of the running instruction's source line. */
    public int line() {
        return instruction.line();
    }

    /** Keeps only these lanes on the current path. The others go on to the next instruction. */
    public void split(int lanes) {
        if (lanes != path.lanes) {
            WarpPath others = new WarpPath(path.frame, path.next, path.lanes & ~lanes);
            others.arrivedFrom(instruction, path.frame);
            paths.add(others);
            path.lanes = lanes;
        }
    }

    /** Keeps only these lanes on the current path. The others will run the same instruction again. */
    public void splitAndRepeat(int lanes) {
        if (lanes != path.lanes) {
            split(lanes);
            paths.getLast().next--;
        }
    }

    public void jump(int statement) {
        path.next = statement;
    }

    /** The results and the arguments are numbers of the caller's local variables. */
    public void call(Routine callee, List<Integer> results, List<Integer> arguments) {
        if (path.frame.depth == DEEPEST_CALL) {
            throw fault(Kind.TRAP, path.lanes, "is " + DEEPEST_CALL + " calls deep. Does a recursion never end?");
        }
        Frame frame = new Frame(callee, path.frame, path.next);
        frame.results = results;
        for (int i = 0; i < arguments.size(); i++) {
            path.frame.pass(arguments.get(i), frame, callee.source().results().size() + i, path.lanes);
        }
        path.frame = frame;
        path.next = 0;
    }

    public void leaveFunction() {
        Frame frame = path.frame;
        if (frame.caller == null) {
            exit();
            return;
        }
        for (int i = 0; i < frame.results.size(); i++) {
            frame.pass(i, frame.caller, frame.results.get(i), path.lanes);
        }
        path.frame = frame.caller;
        path.next = frame.returnTo;
    }

    public void exit() {
        alive &= ~path.lanes;
        paths.remove(path);
        path.lanes = 0;
        path.next = 0;
    }

    /** Makes the current path wait until all lanes that the mask names have come, and then gives each its result. */
    public void meet(Collective collective) {
        path.members = 0;
        for (int rest = path.lanes; rest != 0; rest &= rest - 1) {
            int mask = (int) frame().registers[collective.mask() + Integer.numberOfTrailingZeros(rest)];
            if ((mask & rest & -rest) == 0) {
                throw fault(Kind.DIVERGENT_BARRIER, rest, "calls a _sync function with a mask that leaves it out.");
            }
            path.members |= mask;
        }
        path.collective = collective;
        var _ = tryCollective(suspend());
    }

    private boolean tryCollective(WarpPath first) {
        Collective wanted = first.collective;
        if (wanted == null) {
            return false;
        }
        List<WarpPath> present = new ArrayList<>();
        int lanes = 0, members = 0, undefined = 0, origin = 0;
        long[] values = new long[LANES];
        for (WarpPath each : paths) {
            Collective own = each.collective;
            if (own != null && own.name().equals(wanted.name()) && (each.lanes & first.members) != 0) {
                present.add(each);
                lanes |= each.lanes;
                members |= each.members;
                for (int rest = each.lanes; rest != 0; rest &= rest - 1) {
                    int lane = Integer.numberOfTrailingZeros(rest);
                    values[lane] = each.frame.registers[own.offered() + lane];
                }
                int garbage = each.frame.undefinedLanes(own.offered()) & each.lanes;
                undefined |= garbage;
                origin = garbage != 0 ? each.frame.origin(own.offered()) : origin;
            }
        }
        if ((members & alive & ~lanes) != 0) {
            return false;
        }
        Collective.Offers offers = new Collective.Offers(lanes, values, undefined, origin);
        for (WarpPath each : present) {
            Collective.Result result = Objects.requireNonNull(each.collective).result();
            resume(each, (warp, own) -> result.write(warp, own, offers));
        }
        return true;
    }

    /** Makes the current path wait at the running instruction. */
    WarpPath suspend() {
        path.waitingAt = instruction;
        return path;
    }

    /** Ends a path's wait, and lets it finish its instruction. */
    void resume(WarpPath waiting, Operation finish) {
        WarpPath running = path;
        Instruction current = instruction;
        path = waiting;
        instruction = Objects.requireNonNull(waiting.waitingAt);
        finish.run(this, waiting.lanes);
        waiting.waitingAt = null;
        waiting.collective = null;
        path = running;
        instruction = current;
    }

    /** Notes a volatile or atomic read that changed nothing. If it keeps happening, others should get a turn. */
    public void polled(long address, boolean outsideLaunch) {
        int slot = path.next % polledAddresses.length;
        if (polledAddresses[slot] == address && ++spins >= SPINS) {
            block.spun(Addresses.spaceOf(address), outsideLaunch);
        }
        polledAddresses[slot] = address;
    }

    /** Reports where the register's garbage came from, if it has some in these lanes. */
    public void requireDefined(int register, int lanes, String use) {
        int garbage = frame().undefinedLanes(register) & lanes;
        if (garbage != 0 && block.isWorthReporting(Kind.UNDEFINED_VALUE)) {
            int origin = frame().origin(register);
            String detail = thread(garbage) + " " + use + " at " + launch.line(line()) + " with a value from "
                    + Undefined.describe(origin);
            block.report(new Fault(Kind.UNDEFINED_VALUE, launch.line(Undefined.line(origin)), detail));
        }
    }

    /** A fault of the lowest of these lanes, at the running instruction. */
    public Fault fault(Kind kind, int lanes, String whatItDoes) {
        return new Fault(kind, launch.line(line()), thread(lanes) + " " + whatItDoes);
    }

    /** Names the lowest of these lanes. */
    String thread(int lanes) {
        return launch.describeThread(firstThread + Integer.numberOfTrailingZeros(lanes), block.number());
    }

    int alive() {
        return alive;
    }

    /** The first path that waits at a collective, or the first that waits at a barrier. */
    @Nullable
    WarpPath waiting(boolean atCollective) {
        return paths.stream()
                .filter(each -> each.waitingAt != null && (each.collective != null) == atCollective)
                .findFirst()
                .orElse(null);
    }
}
