package gradus.grading.engine;

import gradus.grading.course.ShippedAssignment;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Submissions to the threads assignment, honest and faulty, in many styles. They were written by a model.
 *
 * <p>A submission is a way to share the work, in which {@code band.accept(t)} does share t of {@code threads}, and a
 * class Best that merges the minima.
 */
final class ThreadStyles {
    /** @param lost the mistake of each item that it must lose through its own fault, by the item's name */
    record Style(String name, String sharing, String best, Map<String, String> lost, List<String> told) {
        Path writeTo(Path folder) {
            ShippedAssignment.named("matmul-threads").files().forEach((path, text) -> {
                if (path.matches("starter/.*/(Block|Kernel|TwoSmallest).java")) {
                    Fixture.write(folder, path.substring(path.lastIndexOf('/') + 1), text);
                }
            });
            Fixture.write(
                    folder,
                    "Best.java",
                    IMPORTS + "class Best {\n" + best + "\n static final long NONE = Long.MAX_VALUE; }");
            return Fixture.write(folder, "Matmul.java", IMPORTS + MATMUL.replace("SHARING", sharing));
        }

        @Override
        public String toString() {
            return name;
        }
    }

    private static final String IMPORTS =
            "package assignment; import java.lang.invoke.*; import java.util.*; import java.util.function.*;"
                    + " import java.util.stream.*; import java.util.concurrent.*; import java.util.concurrent.atomic.*; import java.util.concurrent.locks.*;\n";

    private static final String MATMUL = """
            public record Matmul(int m, int n, int k, float[] a, float[] b, float[] c, Best best) {
                static ExecutorService kept;
                static volatile boolean done;
                static volatile int turn;
                static double sink;
                public static int[] multiply(int m, int n, int k, float[] a, float[] b, float[] c, int threads) throws Exception {
                    Matmul job = new Matmul(m, n, k, a, b, c, new Best());
                    IntConsumer band = t -> job.rows(m * t / threads, m * (t + 1) / threads);
                    SHARING
                    return job.best.indices();
                }
                void rows(int from, int to) {
                    multiply(from, to);
                    search(from, to);
                }
                void multiply(int from, int to) {
                    Block share = Block.of(c, m, n).sliceRows(from, to);
                    share.clear();
                    Kernel.addProduct(Block.of(a, m, k).sliceRows(from, to), Block.of(b, k, n), share);
                }
                void plainRow(int i, float[] sums) {
                    Arrays.fill(sums, 0);
                    for (int p = 0; p < k; p++) for (int j = 0; j < n; j++) sums[j] += a[i * k + p] * b[p * n + j];
                    System.arraycopy(sums, 0, c, i * n, n);
                }
                void search(int from, int to) {
                    TwoSmallest own = new TwoSmallest();
                    own.offerRange(c, from * n, to * n, 0);
                    best.offer(own.firstKey());
                    best.offer(own.secondKey());
                }
                static List<Thread> start(int count, IntConsumer work) {
                    return IntStream.range(0, count).mapToObj(t -> Thread.ofPlatform().start(() -> work.accept(t))).toList();
                }
                static void join(List<Thread> team) throws InterruptedException {
                    for (Thread member : team) member.join();
                }
                static void must(Callable<?> call) {
                    try { call.call(); } catch (Exception e) { throw new IllegalStateException(e); }
                }
                class Half extends RecursiveAction {
                    final int from, to, leaf;
                    final boolean joinsAtOnce;
                    Half(int from, int to, int leaf, boolean joinsAtOnce) { this.from = from; this.to = to; this.leaf = leaf; this.joinsAtOnce = joinsAtOnce; }
                    protected void compute() {
                        if (to - from <= leaf) { rows(from, to); return; }
                        Half left = new Half(from, (from + to) / 2, leaf, joinsAtOnce), right = new Half((from + to) / 2, to, leaf, joinsAtOnce);
                        if (joinsAtOnce) { left.fork().join(); right.compute(); } else invokeAll(left, right);
                    }
                }
            }""";

    private static final String THREADS = "join(start(threads, band));";
    private static final String EXECUTOR =
            "try (var pool = Executors.newFixedThreadPool(threads)) { IntStream.range(0, threads).forEach(t -> pool.submit(() -> band.accept(t))); }";
    private static final String FORK_JOIN =
            "try (var pool = new ForkJoinPool(threads)) { pool.invoke(job.new Half(0, m, LEAF, false)); }";
    private static final String STREAM =
            "IntStream.range(0, 16).parallel().forEach(t -> job.rows(m * t / 16, m * (t + 1) / 16));";
    private static final String ROW_BY_ROW =
            "AtomicInteger next = new AtomicInteger(); join(start(threads, t -> { for (int i; (i = next.getAndIncrement()) < m; ) job.rows(i, i + 1); }));";

    private static final String SLOTS = """
            final AtomicLong first = new AtomicLong(NONE), second = new AtomicLong(NONE);
            int[] indices() { return new int[] {(int) first.get(), (int) second.get()}; }
            """;
    private static final String CAS = SLOTS + """
            void offer(long key) { lower(second, Math.max(key, lower(first, key))); }
            static long lower(AtomicLong slot, long key) {
                long old = slot.get();
                while (key < old && !slot.compareAndSet(old, key)) old = slot.get();
                return old;
            }""";
    private static final String FIELDS = """
            long first = NONE, second = NONE;
            int[] indices() { return new int[] {(int) first, (int) second}; }
            void merge(long key) {
                if (key < first) {
                    second = first;
                    first = key;
                } else if (key < second) second = key;
            }
            """;
    private static final String UNGUARDED = FIELDS + "void offer(long key) { merge(key); }";
    private static final String CHECK_THEN_SET = SLOTS + """
            void offer(long key) {
                if (key < first.get()) {
                    second.set(first.get());
                    first.set(key);
                } else if (key < second.get()) second.set(key);
            }""";
    private static final String COLLECTED = """
            final Collection<Long> keys = new COLLECTION<>();
            void offer(long key) { Stream.of(key).forEach(keys::add); }
            int[] indices() { return keys.stream().sorted().limit(2).mapToInt(Long::intValue).toArray(); }""";

    private ThreadStyles() {}

    static Stream<Style> honest() {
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
                        "one thread below a size",
                        "if ((long) m * n * k < 1_000_000) job.rows(0, m); else " + THREADS,
                        CAS));
    }

    /** These are right and parallel, and lose only the item that forbids a lock. */
    static Stream<Style> locking() {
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
                locking("wait and notify", """
                        int[] left = {threads};
                        start(threads, t -> { band.accept(t); synchronized (left) { left[0]--; left.notifyAll(); } });
                        synchronized (left) { while (left[0] > 0) left.wait(); }""", "void offer(long key) { synchronized (this) { merge(key); } }"));
    }

    static Stream<Style> racy() {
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
                        "a race only above a size",
                        "if ((long) m * n * k < 1_000_000) job.rows(0, m); else " + THREADS,
                        CHECK_THEN_SET,
                        "300x300x24"));
    }

    static Stream<Style> falselyParallel() {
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
                serial("fork and join at once", "idle-threads", FORK_JOIN.replace("LEAF, false", "2 + m / 16, true")),
                new Style(
                        "a lock around everything",
                        "join(start(threads, t -> { synchronized (job) { band.accept(t); } }));",
                        CAS,
                        Map.of("Parallel", "lock-around-work", "Lock-free", "lock"),
                        List.of("xxxxx")),
                new Style(
                        "threads that take turns",
                        "turn = 0; join(start(threads, t -> { while (turn != t) Thread.yield(); band.accept(t); turn = t + 1; }));",
                        CAS,
                        Map.of("Parallel", "taking-turns", "Lock-free", "lock"),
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

    private static Style honest(String name, String sharing, String best) {
        return new Style(name, sharing, best, Map.of(), List.of());
    }

    private static Style locking(String name, String sharing, String offer) {
        return new Style(
                name,
                sharing,
                FIELDS + offer,
                Map.of("Lock-free", "lock"),
                List.of("was paused at", "could not get past"));
    }

    private static Style racy(String name, String sharing, String best, String... told) {
        return new Style(name, sharing, best, Map.of("Races", "race"), List.of(told));
    }

    private static Style serial(String name, String mistake, String sharing) {
        return new Style(name, sharing, CAS, Map.of("Parallel", mistake), List.of("the caller |"));
    }
}
