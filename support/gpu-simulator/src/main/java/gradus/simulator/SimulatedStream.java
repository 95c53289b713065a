package gradus.simulator;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;

import gradus.core.RunFailedException;
import gradus.core.Settings;
import gradus.gpu.Gpu;
import gradus.gpu.GpuEvent;
import gradus.gpu.GpuStream;
import gradus.simulator.StreamScheduler.Turn;
import gradus.simulator.StreamScheduler.Work;
import gradus.simulator.StreamScheduler.WorkQueue;
import gradus.simulator.machine.GlobalMemory;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Copies, events and graphs, on top of one of the scheduler's queues. */
final class SimulatedStream extends GpuStream {

    /** Its latest recording, if it has had one. */
    static final class Event implements GpuEvent {
        private volatile @Nullable Mark mark;

        @Override
        public boolean hasHappened(String activity) {
            Mark latest = mark;
            return latest == null || latest.reached.get() > 0 || latest.stream.isIdle(activity);
        }

        /** No time passes on the simulated GPU. */
        @Override
        public double secondsSince(GpuEvent earlier) {
            return 0;
        }
    }

    /** One recording of an event. It counts how often it was reached, since a graph reaches it at every launch. */
    private record Mark(SimulatedStream stream, AtomicLong reached) {}

    private final StreamScheduler scheduler;
    private final GlobalMemory memory;
    private final WorkQueue queue = new WorkQueue();

    /** While this stream is recorded as a graph: the work of each stream that the recording has reached. */
    private @Nullable Map<SimulatedStream, List<Work>> graph;

    SimulatedStream(Gpu gpu, StreamScheduler scheduler, GlobalMemory memory) {
        super(gpu);
        this.scheduler = scheduler;
        this.memory = memory;
    }

    void add(Work work) {
        if (graph == null) {
            scheduler.add(queue, work);
        } else {
            graph.computeIfAbsent(this, _ -> new ArrayList<>()).add(work);
        }
    }

    /** No other library can use this stream. */
    @Override
    public long handle() {
        return -1;
    }

    @Override
    public void fill(long address, int value, long words) {
        run(() -> {
            MemorySegment target = memory.slice(address, words * Integer.BYTES);
            for (long word = 0; word < words; word++) {
                target.setAtIndex(JAVA_INT_UNALIGNED, word, value);
            }
        });
    }

    /** As in CUDA, the host's memory that is not pinned is read or written before this returns. */
    @Override
    public void copy(long from, long to, long bytes) {
        if (bytes == 0) {
            return;
        } else if (memory.isPageable(from)) {
            MemorySegment staged = MemorySegment.ofArray(at(from, bytes).toArray(JAVA_BYTE));
            run(() -> at(to, bytes).copyFrom(staged));
        } else {
            run(() -> at(to, bytes).copyFrom(memory.slice(from, bytes)));
        }
        if (memory.isPageable(to)) {
            await("copying", Settings.defaults().timeout());
        }
    }

    @Override
    public void record(GpuEvent event) {
        Mark mark = new Mark(this, new AtomicLong());
        ((Event) event).mark = mark;
        run(mark.reached::incrementAndGet);
    }

    /** A stream that waits for one that is being recorded joins its graph. */
    @Override
    public void waitFor(GpuEvent event) {
        Mark mark = ((Event) event).mark;
        if (mark == null) {
            return;
        } else if (mark.stream.graph != null) {
            graph = mark.stream.graph;
        }
        AtomicLong passed = new AtomicLong();
        add(() -> {
            if (mark.reached.get() == passed.get()) {
                var _ = scheduler.isIdle(mark.stream.queue); // Its failure is this stream's too.
                return Turn.WAITED;
            }
            passed.incrementAndGet();
            return Turn.DONE;
        });
    }

    @Override
    protected boolean isIdle(String activity) {
        if (graph != null) {
            throw new RunFailedException("A stream cannot be waited for while it is recorded as a graph.");
        }
        return scheduler.isIdle(queue);
    }

    /** The other streams' work runs on queues of the graph's own. Its events tie it to this stream's. */
    @Override
    protected Runnable capture(Runnable work) {
        Map<SimulatedStream, List<Work>> branches = new LinkedHashMap<>(Map.of(this, new ArrayList<>()));
        graph = branches;
        try {
            work.run();
        } finally {
            branches.keySet().forEach(stream -> stream.graph = null);
        }
        Map<WorkQueue, List<Work>> queues = new LinkedHashMap<>();
        branches.forEach((stream, branch) -> queues.put(stream.equals(this) ? queue : new WorkQueue(), branch));
        return () -> queues.forEach((target, branch) -> branch.forEach(each -> scheduler.add(target, each)));
    }

    private void run(Runnable action) {
        add(() -> {
            action.run();
            return Turn.DONE;
        });
    }

    /** Only Gradus's own host code names pageable memory, never a kernel. */
    private MemorySegment at(long address, long bytes) {
        return memory.isPageable(address)
                ? MemorySegment.ofAddress(address).reinterpret(bytes)
                : memory.slice(address, bytes);
    }
}
