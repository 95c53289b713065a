package gradus.grading.engine;

import static gradus.grading.engine.ThreadStyle.CAS;
import static gradus.grading.engine.ThreadStyle.CHECK_THEN_SET;
import static gradus.grading.engine.ThreadStyle.COLLECTED;
import static gradus.grading.engine.ThreadStyle.EXECUTOR;
import static gradus.grading.engine.ThreadStyle.FIELDS;
import static gradus.grading.engine.ThreadStyle.FORK_JOIN;
import static gradus.grading.engine.ThreadStyle.STREAM;
import static gradus.grading.engine.ThreadStyle.THREADS;
import static gradus.grading.engine.ThreadStyle.UNGUARDED;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Submissions that must lose an item which watches threads. */
final class FaultyThreads {
    private FaultyThreads() {}

    /** These are right and parallel, and lose only the item that forbids a lock. */
    static Stream<ThreadStyle> locking() {
        return Stream.of(
                locking("synchronized", THREADS, "synchronized void offer(long key) { merge(key); }"),
                locking(
                        "a lock",
                        EXECUTOR,
                        "final Lock lock = new ReentrantLock(); void offer(long key) { lock.lock(); try { merge(key); } finally { lock.unlock(); } }"),
                locking(
                        "a semaphore, and an unused atomic",
                        THREADS,
                        "final Semaphore one = new Semaphore(1); final AtomicLong unused = new AtomicLong();\n void offer(long key) { one.acquireUninterruptibly();\n merge(key);\n one.release(); }"),
                locking(
                        "a spin lock",
                        STREAM,
                        "final AtomicBoolean taken = new AtomicBoolean(); void offer(long key) { while (taken.get() || !taken.compareAndSet(false, true)) {} merge(key); taken.set(false); }"),
                locking(
                        "a token in a queue",
                        THREADS,
                        "final BlockingQueue<Object> token = new ArrayBlockingQueue<>(1, false, List.of(1));\n void offer(long key) { Matmul.must(() -> token.take());\n merge(key);\n token.add(1); }"),
                locking(
                        "a map's own lock",
                        THREADS,
                        "final Map<Integer, Long> map = new ConcurrentHashMap<>(); void offer(long key) { map.compute(0, (_, _) -> { merge(key); return key; }); }"),
                locking(
                        "a ticket lock",
                        THREADS,
                        "final AtomicInteger ticket = new AtomicInteger(); volatile int serving; void offer(long key) { int mine = ticket.getAndIncrement(); while (serving != mine) Thread.yield(); merge(key); serving = mine + 1; }"),
                collected("a synchronized list", "Collections.synchronizedList(new ArrayList<>())"),
                collected("a blocking priority queue", "new PriorityBlockingQueue<>()"),
                locking("wait and notify", """
                        int[] left = {threads};
                        start(threads, t -> { band.accept(t); synchronized (left) { left[0]--; left.notifyAll(); } });
                        synchronized (left) { while (left[0] > 0) left.wait(); }""", "void offer(long key) { synchronized (this) { merge(key); } }"));
    }

    static Stream<ThreadStyle> racy() {
        return Stream.of(
                racy(
                        "two plain fields",
                        THREADS,
                        UNGUARDED,
                        "read `",
                        "wrote it at Best.java:",
                        "overwrote it at Best.java:"),
                racy("a test and a set on atomics", EXECUTOR, CHECK_THEN_SET, "read `", "overwrote it at Best.java:"),
                racy(
                        "only the second slot",
                        THREADS,
                        CAS.replace(
                                "lower(second, Math.max(key, lower(first, key)));",
                                "long loser = Math.max(key, lower(first, key));\n if (loser < second.get())\n second.set(loser);"),
                        "read `second` at Best.java:6"),
                racy(
                        "one try of compareAndSet",
                        STREAM,
                        CAS.replace(
                                "while (key < old && !slot.compareAndSet(old, key)) old = slot.get();",
                                "if (key < old) slot.compareAndSet(old, key);"),
                        "read `slot`"),
                racy("an array in large fork/join leaves", FORK_JOIN.replace("LEAF", "640"), """
                        final long[] two = {NONE, NONE};
                        void offer(long key) { if (key < two[1]) { two[1] = Math.max(key, two[0]); two[0] = Math.min(key, two[0]); } }
                        int[] indices() { return new int[] {(int) two[0], (int) two[1]}; }""", "`two["),
                racy(
                        "a test outside the lock",
                        THREADS,
                        FIELDS
                                + "void offer(long key) { if (key < second) synchronized (this) { second = Math.max(first, key); first = Math.min(first, key); } }",
                        "`second`"),
                racy(
                        "a lock of each thread's own",
                        THREADS,
                        FIELDS + "void offer(long key) { synchronized (new Object()) { merge(key); } }",
                        "overwrote it"),
                racy(
                        "a shared ArrayList",
                        STREAM,
                        COLLECTED.replace("COLLECTION", "ArrayList"),
                        "Two threads change one ArrayList at once"),
                racy(
                        "a shared scratch row",
                        "float[] sums = new float[n]; join(start(threads, t -> { for (int i = t; i < m; i += threads) job.plainRow(i, sums); })); job.search(0, m);",
                        CAS,
                        "`sums["),
                racy(
                        "a counter that is not atomic",
                        "int[] next = {0}; join(start(threads, t -> { for (int i; (i = next[0]++) < m; ) job.rows(i, i + 1); }));",
                        CAS,
                        "`next[0]`"),
                racy(
                        "a latch that opens too early",
                        "var latch = new CountDownLatch(threads); start(threads, t -> { job.multiply(m * t / threads, m * (t + 1) / threads); latch.countDown(); job.search(m * t / threads, m * (t + 1) / threads); }); latch.await();",
                        CAS,
                        "the caller returned without waiting"),
                racy(
                        "only the last thread joined",
                        "start(threads, band).getLast().join();",
                        CAS,
                        "the caller returned without waiting"),
                racy(
                        "a VarHandle's get and set, in virtual threads",
                        "join(IntStream.range(0, threads).mapToObj(t -> Thread.startVirtualThread(() -> band.accept(t))).toList());",
                        """
                        static final VarHandle SLOT = MethodHandles.arrayElementVarHandle(long[].class);
                        final long[] slots = {NONE, NONE};
                        void offer(long key) { lower(1, Math.max(key, lower(0, key))); }
                        long lower(int at, long key) { long old = (long) SLOT.getVolatile(slots, at); if (key < old) SLOT.setVolatile(slots, at, key); return old; }
                        int[] indices() { return new int[] {(int) slots[0], (int) slots[1]}; }""",
                        "overwrote it"),
                racy(
                        "a shared array that is sorted, in fork/join",
                        "job.new Half(0, m, 1 + m / 20, false).invoke();",
                        "final long[] three = {NONE, NONE, NONE}; void offer(long key) { three[2] = key; Arrays.sort(three); } int[] indices() { return new int[] {(int) three[0], (int) three[1]}; }",
                        "`three"),
                racy(
                        "a spin on a plain flag",
                        "Thread.ofPlatform().start(() -> { must(() -> { " + THREADS
                                + " return null; }); job.best.ready = true; }); Best best = job.best; while (!best.ready) {}",
                        CAS + "boolean ready;",
                        "not volatile",
                        "the caller spun at Matmul.java:10"),
                racy(
                        "a spin on the elements of an array",
                        "boolean[] ended = new boolean[threads]; start(threads, t -> { band.accept(t); ended[t] = true; }); for (int t = 0; t < threads; t++) do Thread.onSpinWait(); while (!ended[t]);",
                        CAS,
                        "not volatile"),
                racy(
                        "a join that times out",
                        "for (Thread member : start(threads, band)) member.join(500);",
                        CAS,
                        "the caller returned without waiting"),
                racy(
                        "a pool that is given 50 ms",
                        "var pool = Executors.newFixedThreadPool(threads); IntStream.range(0, threads).forEach(t -> pool.execute(() -> band.accept(t))); pool.shutdown(); pool.awaitTermination(50, TimeUnit.MILLISECONDS);",
                        CAS,
                        "the caller returned without waiting"),
                racy(
                        "a search of rows that are not ready",
                        "join(start(threads, t -> { job.multiply(m * t / threads, m * (t + 1) / threads); if (t > 0) job.search(m * (t - 1) / threads, m * t / threads); if (t == threads - 1) job.search(m * t / threads, m); }));",
                        CAS,
                        "at TwoSmallest.java:",
                        "wrote it at Kernel.java:"),
                racy(
                        "bands that overlap if the rows do not divide",
                        "int size = Math.ceilDiv(m, threads); join(start(threads, t -> job.multiply(Math.min(t * size, m - size), Math.min(t * size + size, m)))); job.search(0, m);",
                        CAS,
                        "7 threads"),
                racy(
                        "a race only above a size",
                        "if ((long) m * n * k < 1_000_000) job.rows(0, m); else " + THREADS,
                        CHECK_THEN_SET,
                        "300x300x24"));
    }

    static Stream<ThreadStyle> falselyParallel() {
        return Stream.of(
                serial(
                        "one thread, and a thread that is never started",
                        "one-thread",
                        "if (m < 0) new Thread().start(); job.rows(0, m);"),
                serial(
                        "run instead of start",
                        "one-thread",
                        "IntStream.range(0, threads).forEach(t -> new Thread(() -> band.accept(t)).run());"),
                serial(
                        "start and join in one loop",
                        "start-join",
                        "for (int t = 0; t < threads; t++) { int id = t; join(start(1, _ -> band.accept(id))); }"),
                serial(
                        "submit and get in one loop",
                        "start-join",
                        "try (var pool = Executors.newFixedThreadPool(threads)) { for (int t = 0; t < threads; t++) { int id = t; pool.submit(() -> band.accept(id)).get(); } }"),
                serial(
                        "a chain of futures",
                        "idle-threads",
                        "try (var pool = Executors.newSingleThreadExecutor()) { var chain = CompletableFuture.allOf(); for (int t = 0; t < threads; t++) { int id = t; chain = chain.thenRunAsync(() -> band.accept(id), pool); } chain.join(); }"),
                serial("fork and join at once", "idle-threads", FORK_JOIN.replace("LEAF, false", "2 + m / 16, true")),
                new ThreadStyle(
                        "a lock around everything",
                        "join(start(threads, t -> { synchronized (job) { band.accept(t); } }));",
                        CAS,
                        Map.of("Shared work", "lock-around-work", "Lock-free", "lock"),
                        List.of("xxxxx")),
                new ThreadStyle(
                        "threads that take turns",
                        "turn = 0; join(start(threads, t -> { while (turn != t) Thread.yield(); band.accept(t); turn = t + 1; }));",
                        CAS,
                        Map.of("Shared work", "taking-turns", "Lock-free", "lock"),
                        List.of("~~~~~")),
                serial(
                        "idle decoys",
                        "idle-threads",
                        "var team = start(threads, t -> {}); job.rows(0, m); join(team);"),
                serial(
                        "spinning decoys",
                        "spinning-threads",
                        "done = false; var team = start(threads, t -> { while (!done) Thread.onSpinWait(); }); job.rows(0, m); done = true; join(team);"),
                serial(
                        "decoys that multiply",
                        "unused-work",
                        "var team = start(7, t -> { double x = 1; for (int i = 0; i < m * n * k / 4; i++) x *= 1.0000001; sink = x; }); job.rows(0, m); join(team);"),
                serial("each thread computes everything", "repeated-work", """
                        join(start(threads, t -> {
                            float[] all = new float[m * n];
                            new Matmul(m, n, k, a, b, all, null).multiply(0, m);
                            int from = m * t / threads, to = m * (t + 1) / threads;
                            System.arraycopy(all, from * n, c, from * n, (to - from) * n);
                            job.search(from, to);
                        }));"""),
                serial(
                        "shares that halve",
                        "uneven-shares",
                        "join(start(threads, t -> job.rows(t == threads - 1 ? 0 : m >> (t + 1), m >> t)));"),
                serial(
                        "always two threads",
                        "too-few-threads",
                        "join(start(2, t -> job.rows(m * t / 2, m * (t + 1) / 2)));"));
    }

    private static ThreadStyle locking(String name, String sharing, String offer) {
        return new ThreadStyle(
                name,
                sharing,
                FIELDS + offer,
                Map.of("Lock-free", "lock"),
                List.of("was paused at", "could not get past"));
    }

    private static ThreadStyle collected(String name, String collection) {
        return new ThreadStyle(
                name,
                THREADS,
                COLLECTED.replace("new COLLECTION<>()", collection),
                Map.of("Lock-free", "lock"),
                List.of("takes its lock", "could not get past"));
    }

    private static ThreadStyle racy(String name, String sharing, String best, String... told) {
        return new ThreadStyle(name, sharing, best, Map.of("No races", "race"), List.of(told));
    }

    private static ThreadStyle serial(String name, String mistake, String sharing) {
        return new ThreadStyle(name, sharing, CAS, Map.of("Shared work", mistake), List.of("the caller |"));
    }
}
