package gradus.simulator.machine;

import gradus.core.RunFailedException;
import gradus.core.UnavailableException;
import gradus.gpu.Dim3;
import gradus.gpu.Driver.Grid;
import gradus.gpu.GpuCounts;
import gradus.simulator.machine.Fault.Kind;
import gradus.simulator.ptx.SourceLine;
import gradus.simulator.ptx.Space;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One run of a kernel. Its blocks run one after the other, so the results and the counts are the same every time. Only
 * while a block spins on global memory do further blocks start, since it may be waiting for them.
 */
public final class KernelLaunch {
    public static final int MULTIPROCESSORS = 132;

    /** The loops of this many last steps before the limit are the suspects for an endless one. */
    private static final long WATCHED_STEPS = 500_000;

    /** What one launch may print. */
    private static final int MOST_OUTPUT = 256 << 10;

    /** How many steps may pass without a block ending, and how many in all. */
    public record StepLimits(long block, long launch) {}

    /** What is launched, and where. */
    public record Order(
            int device, Program program, Routine kernel, Grid grid, List<byte[]> arguments, StepLimits limits) {}

    public final MemoryUnit memory;

    final Program program;
    final Counters counters;

    /** Which block ran from each step on. */
    final NavigableMap<Long, RaceDetector.Writer> turns = new TreeMap<>();

    long steps;

    private final Order order;
    private final Deque<ThreadBlock> started = new ArrayDeque<>();
    private final Deque<ThreadBlock> spare = new ArrayDeque<>();
    private final Map<Region, Shadow> shadows = new HashMap<>();
    private final StringBuilder output = new StringBuilder();
    private ThreadBlock.State lastTurn = ThreadBlock.State.DONE;
    private long nextBlock;
    private long deadline;
    private long outermostLoop = Long.MIN_VALUE;
    private @Nullable Fault endlessLoop;

    public KernelLaunch(Order order, GlobalMemory global) {
        this.order = order;
        program = order.program;
        counters = new Counters(program.lines().size());
        memory = new MemoryUnit(this, global, order.device);
        deadline = order.limits.block;
    }

    /** Gives one block a turn, and says whether the launch has ended. Throws RunFailedException at a fault. */
    public boolean advance() {
        boolean stuck = lastTurn == ThreadBlock.State.WAITS_FOR_BLOCK || waitsForOutside();
        if (nextBlock < grid().blocks().count() && (started.isEmpty() || (stuck && hasRoom()))) {
            started.addFirst(spare.isEmpty() ? new ThreadBlock(this) : spare.remove());
            started.getFirst().restart(nextBlock++);
        }
        ThreadBlock block = started.removeFirst();
        try {
            lastTurn = block.run();
        } catch (Fault fault) {
            throw failure(fault, block.found());
        }
        switch (lastTurn) {
            case DONE -> {
                spare.add(block);
                deadline = steps + order.limits.block;
                outermostLoop = Long.MIN_VALUE;
            }
            case RUNNING -> started.addFirst(block);
            default -> started.addLast(block);
        }
        if (steps > order.limits.launch) {
            throw new UnavailableException(String.format(
                    Locale.ROOT,
                    "The kernel %s needs over %,d warp instructions, which is too long for the simulated GPU.",
                    name(),
                    order.limits.launch));
        }
        return started.isEmpty() && nextBlock == grid().blocks().count();
    }

    /** Whether the last turn only waited for the host or for another stream. */
    public boolean waitsForOutside() {
        return lastTurn == ThreadBlock.State.WAITS_FOR_OUTSIDE;
    }

    public String name() {
        return order.kernel.source().name();
    }

    public Grid grid() {
        return order.grid;
    }

    public long steps() {
        return steps;
    }

    /** As on a GPU, what does not fit in the buffer is lost. */
    public void print(Supplier<String> text) {
        if (output.length() < MOST_OUTPUT) {
            output.append(text.get());
        }
    }

    /** What the kernel has printed. */
    public String output() {
        return output.toString();
    }

    public void forEachLine(BiConsumer<SourceLine, GpuCounts> action) {
        for (int line = 0; line < program.lines().size(); line++) {
            if (counters.of(line).warpInstructions() > 0) {
                action.accept(line(line), counters.of(line));
            }
        }
    }

    /** Near the limit, remembers the outermost loop that still goes round. At the limit, blames that one. */
    void looped(Warp warp, Instruction jump, WarpPath path) {
        if (steps < deadline - WATCHED_STEPS) {
            return;
        }
        long outerness = path.priority - ((long) path.frame.depth << Integer.SIZE);
        if (outerness > outermostLoop) {
            outermostLoop = outerness;
            String detail = String.format(
                    Locale.ROOT,
                    "%s is still in this loop after its block has run %,d warp instructions.",
                    warp.thread(path.lanes),
                    order.limits.block);
            endlessLoop = new Fault(Kind.ENDLESS_LOOP, line(jump.line()), detail);
        }
        if (steps > deadline && endlessLoop != null) {
            throw endlessLoop;
        }
    }

    /** The race check's notes on a region. Null for a thread's own memory. */
    @Nullable
    Shadow shadow(Region region) {
        return region.space == Space.LOCAL ? null : shadows.computeIfAbsent(region, Shadow::new);
    }

    /** Every lane gets its own copy of the arguments. */
    Frame newKernelFrame() {
        Frame frame = new Frame(order.kernel, null, 0);
        for (int i = 0; i < order.kernel.source().parameters().size(); i++) {
            Region parameter = frame.local(i);
            MemorySegment argument = MemorySegment.ofArray(order.arguments.get(i));
            for (long lane = 0; lane < Warp.LANES; lane++) {
                MemorySegment.copy(argument, 0, parameter.memory(), lane * parameter.lanePitch, parameter.bytes);
            }
        }
        return frame;
    }

    SourceLine line(int number) {
        return program.lines().get(number);
    }

    String describeThread(int thread, long block) {
        return "thread " + place(grid().threads(), thread) + " of block " + place(grid().blocks(), block);
    }

    private static String place(Dim3 size, long number) {
        Dim3 at = size.placeOf(number);
        return size.count() == size.x()
                ? String.valueOf(number)
                : "(" + at.x() + ", " + at.y() + (size.z() > 1 ? ", " + at.z() : "") + ")";
    }

    /** As many blocks as a GPU would be sure to hold, if their registers fit on the heap. */
    private boolean hasRoom() {
        long blockBytes = grid().threads().count() * order.kernel.registers() * Long.BYTES;
        return started.size() < Math.min(2 * MULTIPROCESSORS, GlobalMemory.BYTES / blockBytes);
    }

    private RunFailedException failure(Fault fault, @Nullable Fault earlier) {
        boolean mayExplain = earlier != null && !earlier.equals(fault) && fault.kind() != Kind.DIVERGENT_BARRIER;
        String also =
                earlier != null && mayExplain ? " This came first, and may be the cause. " + earlier.getMessage() : "";
        return new RunFailedException(
                "The simulated GPU stopped the kernel " + name() + ". " + fault.getMessage() + also);
    }
}
