package gradus.simulator;

import gradus.core.RunFailedException;
import gradus.gpu.Dim3;
import gradus.simulator.StreamScheduler.Turn;
import gradus.simulator.machine.GlobalMemory;
import gradus.simulator.machine.KernelLaunch;
import gradus.simulator.ptx.PtxFunction;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A launch in a stream. */
final class KernelWork implements StreamScheduler.Work {
    /** An A100's, for static and dynamic memory together. */
    static final int MOST_SHARED_BYTES = 163 << 10;

    private static final int STATIC_SHARED_BYTES = 48 << 10;

    private static final int MOST_THREADS = 1024;
    private static final int DEEPEST_BLOCK = 64;
    private static final int TALLEST_GRID = 65_535;

    private final KernelLaunch.Order order;
    private final GlobalMemory memory;
    private final CountTotals totals;
    private @Nullable KernelLaunch launch;

    /** Refuses what a GPU would refuse to launch. */
    KernelWork(KernelLaunch.Order order, GlobalMemory memory, CountTotals totals) {
        this.order = order;
        this.memory = memory;
        this.totals = totals;
        PtxFunction kernel = order.kernel().source();
        Dim3 blocks = order.grid().blocks(), threads = order.grid().threads();
        long mostThreads = Math.min(MOST_THREADS, kernel.mostThreads());
        long fixed = order.kernel().sharedBytes(), dynamic = order.grid().sharedBytes();
        require(isWithin(blocks, Integer.MAX_VALUE, TALLEST_GRID, TALLEST_GRID), "its grid is empty or too large");
        require(
                isWithin(threads, MOST_THREADS, MOST_THREADS, DEEPEST_BLOCK) && threads.count() <= mostThreads,
                "a block has " + threads.count() + " threads, and this kernel takes 1 to " + mostThreads);
        require(
                fixed <= STATIC_SHARED_BYTES,
                "its __shared__ arrays take " + fixed + " bytes, and a block can declare " + STATIC_SHARED_BYTES);
        require(
                dynamic >= 0 && fixed + dynamic <= MOST_SHARED_BYTES,
                "it needs " + (fixed + dynamic) + " bytes of shared memory, and a block can have " + MOST_SHARED_BYTES);
        List<byte[]> arguments = order.arguments();
        require(
                arguments.size() >= kernel.parameters().size(),
                "it has " + kernel.parameters().size() + " parameters, and is given " + arguments.size());
        for (int i = 0; i < kernel.parameters().size(); i++) {
            require(
                    arguments.get(i).length >= kernel.parameters().get(i).bytes(),
                    "its parameter " + (i + 1) + " is larger than the argument");
        }
    }

    @Override
    public Turn takeTurn() {
        KernelLaunch running = launch == null ? new KernelLaunch(order, memory) : launch;
        boolean ended = true;
        try {
            ended = running.advance();
        } finally {
            launch = ended ? null : running;
            if (ended) {
                System.err.print(running.output()); // Not on standard output, which may be JSON.
            }
        }
        if (ended) {
            totals.add(running);
        }
        return ended ? Turn.DONE : running.waitsForOutside() ? Turn.WAITED : Turn.RAN;
    }

    private static boolean isWithin(Dim3 size, int x, int y, int z) {
        return size.x() >= 1 && size.y() >= 1 && size.z() >= 1 && size.x() <= x && size.y() <= y && size.z() <= z;
    }

    private void require(boolean condition, String otherwise) {
        if (!condition) {
            String name = order.kernel().source().name();
            throw new RunFailedException("The simulated GPU failed while launching " + name + ": " + otherwise + ".");
        }
    }
}
