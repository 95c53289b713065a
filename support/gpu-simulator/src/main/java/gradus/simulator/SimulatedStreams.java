package gradus.simulator;

import gradus.core.RunFailedException;
import gradus.simulator.StreamScheduler.Turn;
import gradus.simulator.StreamScheduler.Work;
import gradus.simulator.StreamScheduler.WorkQueue;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Events and graphs, on top of the scheduler's queues. */
final class SimulatedStreams {

    /** Its latest recording, if it has had one. */
    static final class Event {
        private @Nullable Mark mark;
    }

    /** The work of each stream that a capture reached, the capturing stream's first. */
    static final class Graph {
        private final Map<WorkQueue, List<Work>> branches = new LinkedHashMap<>();
        private final Map<WorkQueue, WorkQueue> ownQueues = new HashMap<>();
    }

    /** One recording of an event. It counts how often it was reached, since a graph reaches it at every launch. */
    private record Mark(WorkQueue queue, @Nullable Graph graph, AtomicLong reached) {}

    private final StreamScheduler scheduler = new StreamScheduler();
    private final Map<WorkQueue, Graph> captures = new HashMap<>();

    synchronized void add(WorkQueue queue, Work work) {
        Graph graph = captures.get(queue);
        if (graph == null) {
            scheduler.add(queue, work);
        } else {
            graph.branches.computeIfAbsent(queue, _ -> new ArrayList<>()).add(work);
        }
    }

    void run(WorkQueue queue, Runnable action) {
        add(queue, () -> {
            action.run();
            return Turn.DONE;
        });
    }

    synchronized boolean isIdle(WorkQueue queue) {
        if (captures.containsKey(queue)) {
            throw new RunFailedException("A stream cannot be waited for while it is recorded as a graph.");
        }
        return scheduler.isIdle(queue);
    }

    synchronized void record(WorkQueue queue, Event event) {
        Mark mark = new Mark(queue, captures.get(queue), new AtomicLong());
        event.mark = mark;
        run(queue, mark.reached::incrementAndGet);
    }

    /** A stream that waits for a captured event joins the capture. */
    synchronized void waitFor(WorkQueue queue, Event event) {
        Mark mark = event.mark;
        if (mark == null) {
            return;
        } else if (mark.graph != null && captures.containsValue(mark.graph)) {
            captures.put(queue, mark.graph);
        }
        AtomicLong passed = new AtomicLong();
        add(queue, () -> {
            if (mark.reached.get() == passed.get()) {
                var _ = scheduler.isIdle(mark.queue); // Its failure is this stream's too.
                return Turn.WAITED;
            }
            passed.incrementAndGet();
            return Turn.DONE;
        });
    }

    synchronized boolean hasHappened(Event event) {
        Mark mark = event.mark;
        return mark == null || mark.reached.get() > 0 || scheduler.isIdle(mark.queue);
    }

    Graph capture(WorkQueue queue, Runnable work) {
        Graph graph = new Graph();
        graph.branches.put(queue, new ArrayList<>());
        synchronized (this) {
            captures.put(queue, graph);
        }
        try {
            work.run();
        } finally {
            synchronized (this) {
                captures.values().removeIf(graph::equals);
            }
        }
        return graph;
    }

    /** The other branches run on queues of the graph's own. Their events tie them to the first. */
    synchronized void launch(WorkQueue queue, Graph graph) {
        boolean first = true;
        for (Map.Entry<WorkQueue, List<Work>> branch : graph.branches.entrySet()) {
            WorkQueue target = first ? queue : graph.ownQueues.computeIfAbsent(branch.getKey(), _ -> new WorkQueue());
            branch.getValue().forEach(work -> add(target, work));
            first = false;
        }
    }
}
