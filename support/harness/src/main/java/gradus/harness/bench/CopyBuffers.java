package gradus.harness.bench;

import gradus.harness.WrongResultException;
import gradus.platform.ParallelTimer;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Some threads, each with a source and a target of its own, for measuring the speed of memory. */
public final class CopyBuffers implements AutoCloseable {
    private final Arena arena;
    private final List<ExecutorService> threads;
    private final MemorySegment[] sources;
    private final MemorySegment[] targets;

    @SuppressWarnings("MustBeClosedChecker") // This object owns the arena.
    public CopyBuffers(int count, long bytesEach) {
        arena = Arena.ofShared();
        threads = Stream.generate(() -> Executors.newSingleThreadExecutor(
                        Thread.ofPlatform().daemon().factory()))
                .limit(count)
                .toList();
        sources = new MemorySegment[count];
        targets = new MemorySegment[count];
        onEveryThread(
                thread -> { // The thread that first touches a page gets it in the memory nearest to it.
                    sources[thread] = arena.allocate(bytesEach, 64).fill((byte) (1 | thread));
                    targets[thread] = arena.allocate(bytesEach, 64);
                });
    }

    /** Hands each thread its source and its target, and returns the seconds from the first start to the last finish. */
    public double seconds(BiConsumer<MemorySegment, MemorySegment> work) {
        ParallelTimer timer = new ParallelTimer(threads.size());
        onEveryThread(thread -> timer.run(() -> work.accept(sources[thread], targets[thread])));
        return timer.seconds();
    }

    /** Reads every source and target, and returns the seconds that it took. */
    public double requireEqual() {
        AtomicBoolean differs = new AtomicBoolean();
        double seconds = seconds((from, to) -> differs.compareAndSet(false, from.mismatch(to) >= 0));
        if (differs.get()) {
            throw new WrongResultException("the copy differs from its source");
        }
        return seconds;
    }

    @Override
    public void close() {
        threads.forEach(ExecutorService::close);
        arena.close();
    }

    private void onEveryThread(IntConsumer work) {
        IntStream.range(0, threads.size())
                .mapToObj(thread -> CompletableFuture.runAsync(() -> work.accept(thread), threads.get(thread)))
                .toList()
                .forEach(CompletableFuture::join);
    }
}
