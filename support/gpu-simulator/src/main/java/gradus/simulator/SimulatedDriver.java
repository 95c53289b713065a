package gradus.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;

import gradus.core.RunFailedException;
import gradus.core.UnavailableException;
import gradus.gpu.DeviceArena;
import gradus.gpu.Gpu;
import gradus.gpu.GpuEvent;
import gradus.gpu.GpuStream;
import gradus.gpu.Kernel;
import gradus.gpu.KernelCounts;
import gradus.gpu.Simulator;
import gradus.simulator.instructions.ModuleLoader;
import gradus.simulator.machine.GlobalMemory;
import gradus.simulator.machine.KernelLaunch;
import gradus.simulator.machine.Routine;
import gradus.simulator.math.MissingInstructionException;
import gradus.simulator.ptx.PtxModule;
import gradus.simulator.ptx.Space;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.NoSuchElementException;

/**
 * Four GPUs of compute capability 8.0 that can reach each other's memory. They claim an H100's multiprocessors, so
 * that the host code chooses the same kernels and grids as for the GPU on which Gradus is measured.
 */
public final class SimulatedDriver implements Simulator {
    private static final int DEVICES = 4;
    private static final int ALIGNMENT = 256;

    /** Only for the host code's comparisons of one plan with another: the simulator has no time. */
    private static final double NOMINAL_HERTZ = 1e9;

    private final GlobalMemory memory = new GlobalMemory();
    private final StreamScheduler scheduler = new StreamScheduler();
    private final CountTotals totals = new CountTotals();

    @SuppressWarnings("ThreadLocalUsage") // A process has one simulator.
    private final ThreadLocal<Integer> boundDevice = ThreadLocal.withInitial(() -> 0);

    private volatile KernelLaunch.StepLimits limits = new KernelLaunch.StepLimits(BLOCK_STEPS, LAUNCH_STEPS);

    @Override
    public List<KernelCounts> takeCounts() {
        return totals.take();
    }

    @Override
    public void limitSteps(long blockSteps, long launchSteps) {
        limits = new KernelLaunch.StepLimits(blockSteps, Math.min(launchSteps, LAUNCH_STEPS));
    }

    @Override
    public int deviceCount() {
        return DEVICES;
    }

    @Override
    public Properties properties(int device) {
        return new Properties(
                "simulated GPU",
                CAPABILITY,
                KernelLaunch.MULTIPROCESSORS,
                NOMINAL_HERTZ,
                GlobalMemory.BYTES,
                KernelWork.MOST_SHARED_BYTES);
    }

    @Override
    public boolean canAccess(int device, int peer) {
        return true;
    }

    @Override
    public void bind(int device) {
        boundDevice.set(device);
    }

    @Override
    public boolean enablePeerAccess(int peer) {
        memory.enablePeerAccess(boundDevice.get(), peer);
        return true;
    }

    @Override
    public long freeBytes() {
        return memory.freeBytes();
    }

    @Override
    public long allocate(DeviceArena owner, String name, long bytes) {
        long address = memory.allocate(name, Space.GLOBAL, owner.gpu().ordinal(), bytes);
        owner.onClose(() -> memory.free(address));
        return address;
    }

    /** The garbage collector frees it, once it is unpinned and nothing refers to it. */
    @Override
    public MemorySegment allocatePinned(DeviceArena owner, long bytes) {
        MemorySegment segment = Arena.ofAuto().allocate(bytes, ALIGNMENT);
        var _ = register(owner, segment);
        return segment;
    }

    @Override
    public long register(DeviceArena owner, MemorySegment pages) {
        memory.pin(pages);
        owner.onClose(() -> memory.unpin(pages.address()));
        return pages.address();
    }

    @Override
    public KernelFile load(Gpu gpu, String name, byte[] code) {
        try {
            ModuleLoader module = new ModuleLoader(PtxModule.parse(new String(code, UTF_8)), memory, gpu.ordinal());
            return kernel -> kernel(gpu.ordinal(), module, kernel);
        } catch (MissingInstructionException | NoSuchElementException | IndexOutOfBoundsException e) {
            throw new UnavailableException(
                    "The simulated GPU cannot read the PTX of " + name + ". Check its inline assembly.", e);
        }
    }

    @Override
    public GpuStream createStream(DeviceArena owner) {
        return new SimulatedStream(owner.gpu(), scheduler, memory);
    }

    @Override
    public GpuEvent createEvent(DeviceArena owner, boolean timed) {
        return new SimulatedStream.Event();
    }

    private Kernel kernel(int device, ModuleLoader module, String name) {
        Routine routine = module.program()
                .routine(name)
                .filter(each -> each.source().isKernel())
                .orElseThrow(() -> new RunFailedException("The file has no extern \"C\" kernel named " + name + "."));
        return new Kernel() {
            @Override
            protected void queue(GpuStream stream, Grid grid, List<byte[]> arguments) {
                var order = new KernelLaunch.Order(device, module.program(), routine, grid, arguments, limits);
                ((SimulatedStream) stream).add(new KernelWork(order, memory, totals));
            }

            @Override
            protected byte[] variable(String symbol) {
                return module.variable(symbol);
            }
        };
    }
}
