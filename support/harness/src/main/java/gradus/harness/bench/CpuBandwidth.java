package gradus.harness.bench;

import gradus.core.Memory;
import gradus.platform.ParallelTimer;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/**
 * How fast so many threads move data that no cache holds: the better of reading two arrays and of copying one to the
 * other, in bytes read plus bytes written. Both are the JVM's own vector routines, so they need no warming up.
 */
final class CpuBandwidth {
    private static final long FEWEST_BYTES = 512L << 20;
    private static final long BYTES_PER_THREAD = 64L << 20;
    private static final int ROUNDS = 4;

    private CpuBandwidth() {}

    static double bytesPerSecond(int threads) {
        long total = Math.min(Math.max(FEWEST_BYTES, BYTES_PER_THREAD * threads), Memory.physical() / 8);
        long each = total / threads / 2;
        MemorySegment[] from = new MemorySegment[threads], to = new MemorySegment[threads];
        try (Arena arena = Arena.ofShared()) {
            seconds(
                    threads,
                    thread -> { // The thread that first touches a page gets it in the memory nearest to it.
                        from[thread] = arena.allocate(each, 64).fill((byte) 1);
                        to[thread] = arena.allocate(each, 64);
                    });
            double best = Double.POSITIVE_INFINITY;
            for (int round = 0; round < ROUNDS; round++) {
                best = Math.min(best, seconds(threads, thread -> to[thread].copyFrom(from[thread])));
                best = Math.min(best, seconds(threads, thread -> requireEqual(from[thread], to[thread])));
            }
            return 2.0 * each * threads / best;
        }
    }

    private static void requireEqual(MemorySegment source, MemorySegment copy) {
        if (source.mismatch(copy) >= 0) {
            throw new IllegalStateException("the copy differs from its source");
        }
    }

    private static double seconds(int threads, IntConsumer work) {
        ParallelTimer race = new ParallelTimer(threads);
        IntStream.range(0, threads)
                .mapToObj(thread -> CompletableFuture.runAsync(
                        () -> race.run(() -> work.accept(thread)), Thread.ofPlatform()::start))
                .toList()
                .forEach(CompletableFuture::join);
        return race.seconds();
    }
}
