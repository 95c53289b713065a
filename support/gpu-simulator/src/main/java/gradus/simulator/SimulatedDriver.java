package gradus.simulator;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.nio.charset.StandardCharsets.UTF_8;

import gradus.core.RunFailedException;
import gradus.core.Settings;
import gradus.core.UnavailableException;
import gradus.gpu.GpuStream;
import gradus.gpu.KernelCounts;
import gradus.gpu.Simulator;
import gradus.simulator.SimulatedStreams.Event;
import gradus.simulator.SimulatedStreams.Graph;
import gradus.simulator.StreamScheduler.WorkQueue;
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
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Four GPUs of compute capability 8.0 that can reach each other's memory. They claim an H100's multiprocessors, so
 * that the host code chooses the same kernels and grids as for the GPU on which Gradus is measured.
 */
public final class SimulatedDriver implements Simulator {
    private static final int DEVICES = 4;
    private static final int ALIGNMENT = 256;

    /** An A100's. */
    private static final int MOST_SHARED_BYTES = 163 << 10;

    /** Only for the host code's comparisons of one plan with another: the simulator has no time. */
    private static final double NOMINAL_HERTZ = 1e9;

    private record Module(int device, ModuleLoader loader) {}

    private record Function(Module module, Routine kernel) {}

    private final GlobalMemory memory = new GlobalMemory();
    private final SimulatedStreams streams = new SimulatedStreams();
    private final CountTotals totals = new CountTotals();
    private final Map<Long, Object> objects = new ConcurrentHashMap<>();
    private final Map<Function, Long> functions = new ConcurrentHashMap<>();
    private final Set<Long> withMoreShared = ConcurrentHashMap.newKeySet();
    private final AtomicLong lastHandle = new AtomicLong();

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
                MOST_SHARED_BYTES);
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
    public long allocate(String name, long bytes) {
        return memory.allocate(name, Space.GLOBAL, boundDevice.get(), bytes);
    }

    @Override
    public void free(long address) {
        memory.free(address);
    }

    /** The garbage collector frees it, once it is unpinned and nothing refers to it. */
    @Override
    public MemorySegment allocatePinned(long bytes) {
        MemorySegment segment = Arena.ofAuto().allocate(bytes, ALIGNMENT);
        memory.pin(segment);
        return segment;
    }

    @Override
    public void freePinned(long address) {
        memory.unpin(address);
    }

    @Override
    public long register(MemorySegment pages) {
        memory.pin(pages);
        return pages.address();
    }

    @Override
    public void unregister(long hostAddress) {
        memory.unpin(hostAddress);
    }

    @Override
    public long loadModule(String name, byte[] code) {
        int device = boundDevice.get();
        try {
            return keep(new Module(device, new ModuleLoader(PtxModule.parse(new String(code, UTF_8)), memory, device)));
        } catch (MissingInstructionException | NoSuchElementException | IndexOutOfBoundsException e) {
            throw new UnavailableException(
                    "The simulated GPU cannot read the PTX of " + name + ". Check its inline assembly.", e);
        }
    }

    @Override
    public long function(long handle, String name) {
        Module module = object(handle, Module.class);
        Routine kernel = module.loader
                .program()
                .routine(name)
                .filter(routine -> routine.source().isKernel())
                .orElseThrow(() -> new RunFailedException("The file has no extern \"C\" kernel named " + name + "."));
        return functions.computeIfAbsent(new Function(module, kernel), this::keep);
    }

    @Override
    public byte[] readVariable(long module, String name) {
        return object(module, Module.class)
                .loader
                .variable(name)
                .orElseThrow(() -> new RunFailedException("The file has no extern \"C\" variable named " + name + "."))
                .toArray(JAVA_BYTE);
    }

    @Override
    public void allowSharedBytes(long function, int bytes) {
        withMoreShared.add(function);
    }

    @Override
    public long createStream() {
        return keep(new WorkQueue());
    }

    @Override
    public void destroyStream(long stream) {
        objects.remove(stream);
    }

    @Override
    public boolean isIdle(long stream, String activity) {
        return streams.isIdle(queue(stream));
    }

    @Override
    public void fill(long stream, long address, int value, long words) {
        streams.run(queue(stream), () -> {
            MemorySegment target = memory.slice(address, words * Integer.BYTES);
            for (long word = 0; word < words; word++) {
                target.setAtIndex(JAVA_INT_UNALIGNED, word, value);
            }
        });
    }

    /** As in CUDA, the host's memory that is not pinned is read or written before this returns. */
    @Override
    public void copy(long stream, long from, long to, long bytes) {
        if (bytes == 0) {
            return;
        } else if (memory.isPageable(from)) {
            MemorySegment staged = MemorySegment.ofArray(pageable(from, bytes).toArray(JAVA_BYTE));
            streams.run(queue(stream), () -> target(to, bytes).copyFrom(staged));
        } else {
            streams.run(queue(stream), () -> target(to, bytes).copyFrom(memory.slice(from, bytes)));
        }
        if (memory.isPageable(to)
                && !GpuStream.poll(
                        () -> isIdle(stream, "copying"), Settings.defaults().timeout())) {
            throw new RunFailedException("The simulated GPU did not get to a copy in time. Use a smaller size.");
        }
    }

    @Override
    public void launch(long stream, long handle, Grid grid, List<byte[]> arguments) {
        Function function = object(handle, Function.class);
        Module module = function.module;
        KernelLaunch.Order order = new KernelLaunch.Order(
                module.device, module.loader.program(), function.kernel, grid, arguments, limits);
        int sharedLimit = withMoreShared.contains(handle) ? MOST_SHARED_BYTES : KernelWork.USUAL_SHARED_BYTES;
        streams.add(queue(stream), new KernelWork(order, sharedLimit, memory, totals));
    }

    @Override
    public long createEvent(boolean timed) {
        return keep(new Event());
    }

    @Override
    public void destroyEvent(long event) {
        objects.remove(event);
    }

    @Override
    public void record(long stream, long event) {
        streams.record(queue(stream), object(event, Event.class));
    }

    @Override
    public void waitFor(long stream, long event) {
        streams.waitFor(queue(stream), object(event, Event.class));
    }

    @Override
    public boolean hasHappened(long event, String activity) {
        return streams.hasHappened(object(event, Event.class));
    }

    /** No time passes on the simulated GPU. */
    @Override
    public double secondsBetween(long startEvent, long endEvent) {
        return 0;
    }

    @Override
    public long captureGraph(long stream, Runnable work) {
        return keep(streams.capture(queue(stream), work));
    }

    @Override
    public void launchGraph(long stream, long graph) {
        streams.launch(queue(stream), object(graph, Graph.class));
    }

    @Override
    public void destroyGraph(long graph) {
        objects.remove(graph);
    }

    private MemorySegment target(long address, long bytes) {
        return memory.isPageable(address) ? pageable(address, bytes) : memory.slice(address, bytes);
    }

    /** Only Gradus's own host code names such memory, never a kernel. */
    private static MemorySegment pageable(long address, long bytes) {
        return MemorySegment.ofAddress(address).reinterpret(bytes);
    }

    private long keep(Object object) {
        long handle = lastHandle.incrementAndGet();
        objects.put(handle, object);
        return handle;
    }

    private <T> T object(long handle, Class<T> type) {
        return type.cast(Objects.requireNonNull(objects.get(handle), "the handle has been destroyed"));
    }

    private WorkQueue queue(long stream) {
        return object(stream, WorkQueue.class);
    }
}
