package gradus.grading.engine;

import static gradus.grading.engine.ThreadStyle.CAS;
import static gradus.grading.engine.ThreadStyle.COLLECTED;
import static gradus.grading.engine.ThreadStyle.EXECUTOR;
import static gradus.grading.engine.ThreadStyle.FORK_JOIN;
import static gradus.grading.engine.ThreadStyle.ROW_BY_ROW;
import static gradus.grading.engine.ThreadStyle.SLOTS;
import static gradus.grading.engine.ThreadStyle.STREAM;
import static gradus.grading.engine.ThreadStyle.THREADS;
import static gradus.grading.engine.ThreadStyle.UNGUARDED;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Submissions that must lose nothing. */
final class HonestThreads {
    private HonestThreads() {}

    static Stream<ThreadStyle> all() {
        return Stream.of(
                honest("threads", THREADS, CAS),
                honest(
                        "an executor",
                        EXECUTOR,
                        SLOTS
                                + "void offer(long key) { second.accumulateAndGet(Math.max(key, first.getAndAccumulate(key, Math::min)), Math::min); }"),
                honest(
                        "a pool that is kept, with a latch",
                        """
                        if (kept == null) kept = Executors.newCachedThreadPool();
                        var latch = new CountDownLatch(threads);
                        IntStream.range(0, threads).forEach(t -> kept.execute(() -> { band.accept(t); latch.countDown(); }));
                        if (!latch.await(2, TimeUnit.SECONDS)) throw new TimeoutException();""",
                        COLLECTED.replace("COLLECTION", "ConcurrentLinkedQueue")),
                honest("fork/join with large leaves", FORK_JOIN.replace("LEAF", "300"), CAS),
                honest("fork/join in the common pool", "job.new Half(0, m, 1 + m / 20, false).invoke();", CAS),
                honest("a parallel stream", STREAM, """
                        final AtomicReference<long[]> pair = new AtomicReference<>(new long[] {NONE, NONE});
                        void offer(long key) { pair.updateAndGet(old -> new long[] {Math.min(old[0], key), Math.min(old[1], Math.max(old[0], key))}); }
                        int[] indices() { return new int[] {(int) pair.get()[0], (int) pair.get()[1]}; }"""),
                honest("a virtual thread for every few rows", """
                        try (var pool = Executors.newVirtualThreadPerTaskExecutor()) {
                            IntStream.range(0, (m + 3) / 4).forEach(t -> pool.submit(() -> job.rows(4 * t, Math.min(m, 4 * t + 4))));
                        }""", CAS),
                honest(
                        "futures",
                        "CompletableFuture.allOf(IntStream.range(0, threads).mapToObj(t -> CompletableFuture.runAsync(() -> band.accept(t), task -> new Thread(task).start())).toArray(CompletableFuture[]::new)).orTimeout(5, TimeUnit.SECONDS).join();",
                        """
                        static final VarHandle SLOT = MethodHandles.arrayElementVarHandle(long[].class);
                        final long[] slots = {NONE, NONE};
                        void offer(long key) { lower(1, Math.max(key, lower(0, key))); }
                        long lower(int at, long key) { long old; do old = (long) SLOT.getVolatile(slots, at); while (key < old && !SLOT.weakCompareAndSet(slots, at, old, key)); return old; }
                        int[] indices() { return new int[] {(int) slots[0], (int) slots[1]}; }"""),
                honest(
                        "futures in the common pool",
                        "IntStream.range(0, threads).mapToObj(t -> CompletableFuture.runAsync(() -> band.accept(t))).toList().forEach(CompletableFuture::join);",
                        CAS),
                honest(
                        "pools that are never closed",
                        "Executors.newFixedThreadPool(threads).invokeAll(IntStream.range(0, threads).mapToObj(t -> Executors.callable(() -> band.accept(t))).toList());",
                        CAS),
                honest("padded rows from a counter", ROW_BY_ROW, CAS),
                honest("a barrier before the search", """
                        var barrier = new CyclicBarrier(threads);
                        join(start(threads, t -> {
                            job.multiply(m * t / threads, m * (t + 1) / threads);
                            must(barrier::await);
                            int other = (t + 1) % threads;
                            job.search(m * other / threads, m * (other + 1) / threads);
                        }));""", CAS),
                honest("spin barriers", """
                        AtomicInteger arrived = new AtomicInteger();
                        join(start(threads, t -> {
                            for (int phase = 0; phase < 2; phase++) {
                                int piece = 2 * t + phase;
                                job.rows(m * piece / threads / 2, m * (piece + 1) / threads / 2);
                                arrived.incrementAndGet();
                                while (arrived.get() < threads * (phase + 1)) Thread.yield();
                            }
                        }));""", CAS),
                honest(
                        "a caller that spins",
                        "AtomicInteger left = new AtomicInteger(threads); start(threads, t -> { band.accept(t); left.decrementAndGet(); }); while (left.get() > 0) {}",
                        CAS),
                honest("a spin on an inherited volatile flag, and loops that only read", """
                        class Flag { volatile boolean up; }
                        class Mine extends Flag { int[] marks = {1, 1, 0}; }
                        Mine mine = new Mine();
                        Thread.ofPlatform().start(() -> { must(() -> { join(start(threads, band)); return null; }); mine.up = true; });
                        while (!mine.up && mine.marks[0] > 0) Thread.onSpinWait();
                        int at = 0;
                        while (mine.marks[at] > 0) at++;
                        while (mine.marks[at] > 0) {}
                        outer: while (mine.marks[0] > 0) {
                            while (mine.up) { if (mine.marks[0] == 0) continue outer; mine.marks[0] = 0; }
                        }""", CAS),
                honest("plain loops, a queue and a semaphore", """
                        var rows = new LinkedBlockingQueue<Integer>();
                        var finished = new Semaphore(0);
                        var team = start(threads, t -> must(() -> {
                            for (int i; (i = rows.take()) >= 0; finished.release()) { job.plainRow(i, new float[n]); job.search(i, i + 1); }
                            return null;
                        }));
                        IntStream.range(0, m).forEach(rows::add);
                        finished.acquire(m);
                        team.forEach(member -> rows.add(-1));
                        join(team);""", CAS),
                honest("private results that the caller copies", """
                        float[] own = new float[m * n];
                        var inPrivate = new Matmul(m, n, k, a, b, own, new Best());
                        var pool = Executors.newWorkStealingPool(threads);
                        IntStream.range(0, threads).forEach(t -> pool.execute(() -> inPrivate.multiply(m * t / threads, m * (t + 1) / threads)));
                        pool.shutdown();
                        while (!pool.isTerminated()) Thread.sleep(1);
                        System.arraycopy(own, 0, c, 0, c.length);
                        job.search(0, m);""", UNGUARDED),
                honest(
                        "a caller that waits in short spells",
                        "var pool = Executors.newFixedThreadPool(threads); IntStream.range(0, threads).forEach(t -> pool.execute(() -> band.accept(t))); pool.shutdown(); while (!pool.awaitTermination(10, TimeUnit.MILLISECONDS)) {}",
                        COLLECTED.replace("COLLECTION", "ConcurrentSkipListSet")),
                honest(
                        "one thread below a size",
                        "if ((long) m * n * k < 1_000_000) job.rows(0, m); else " + THREADS,
                        CAS));
    }

    private static ThreadStyle honest(String name, String sharing, String best) {
        return new ThreadStyle(name, sharing, best, Map.of(), List.of());
    }
}
