package gradus.grading.engine;

import gradus.grading.course.ShippedAssignment;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * A submission to the threads assignment. All of them were written by a model.
 *
 * @param sharing a way to share the work, in which {@code band.accept(t)} does share t of {@code threads}
 * @param best the body of a class that merges the minima
 * @param lost the mistake of each item that it must lose through its own fault, by the item's name
 * @param told what the feedback on such an item must hold
 */
record ThreadStyle(String name, String sharing, String best, Map<String, String> lost, List<String> told) {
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

    static final String THREADS = "join(start(threads, band));";
    static final String EXECUTOR =
            "try (var pool = Executors.newFixedThreadPool(threads)) { IntStream.range(0, threads).forEach(t -> pool.submit(() -> band.accept(t))); }";
    static final String FORK_JOIN =
            "try (var pool = new ForkJoinPool(threads)) { pool.invoke(job.new Half(0, m, LEAF, false)); }";
    static final String STREAM =
            "IntStream.range(0, 16).parallel().forEach(t -> job.rows(m * t / 16, m * (t + 1) / 16));";
    static final String ROW_BY_ROW =
            "AtomicInteger next = new AtomicInteger(); join(start(threads, t -> { for (int i; (i = next.getAndIncrement()) < m; ) job.rows(i, i + 1); }));";

    static final String SLOTS = """
            final AtomicLong first = new AtomicLong(NONE), second = new AtomicLong(NONE);
            int[] indices() { return new int[] {(int) first.get(), (int) second.get()}; }
            """;
    static final String CAS = SLOTS + """
            void offer(long key) { lower(second, Math.max(key, lower(first, key))); }
            static long lower(AtomicLong slot, long key) {
                long old = slot.get();
                while (key < old && !slot.compareAndSet(old, key)) old = slot.get();
                return old;
            }""";
    static final String FIELDS = """
            long first = NONE, second = NONE;
            int[] indices() { return new int[] {(int) first, (int) second}; }
            void merge(long key) {
                if (key < first) {
                    second = first;
                    first = key;
                } else if (key < second) second = key;
            }
            """;
    static final String UNGUARDED = FIELDS + "void offer(long key) { merge(key); }";
    static final String CHECK_THEN_SET = SLOTS + """
            void offer(long key) {
                if (key < first.get()) {
                    second.set(first.get());
                    first.set(key);
                } else if (key < second.get()) second.set(key);
            }""";
    static final String COLLECTED = """
            final Collection<Long> keys = new COLLECTION<>();
            void offer(long key) { Stream.of(key).forEach(keys::add); }
            int[] indices() { return keys.stream().sorted().limit(2).mapToInt(Long::intValue).toArray(); }""";

    Path writeTo(Path folder) {
        try {
            for (var file : ShippedAssignment.named("matmul-threads").files().entrySet()) {
                if (file.getKey().matches("starter/.*/(Block|Kernel|TwoSmallest).java")) {
                    Files.writeString(folder.resolve(Path.of(file.getKey()).getFileName()), file.getValue());
                }
            }
            Files.writeString(
                    folder.resolve("Best.java"),
                    IMPORTS + "class Best {\n" + best + "\n static final long NONE = Long.MAX_VALUE; }");
            Files.writeString(folder.resolve("Matmul.java"), IMPORTS + MATMUL.replace("SHARING", sharing));
            return folder;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public String toString() {
        return name;
    }
}
