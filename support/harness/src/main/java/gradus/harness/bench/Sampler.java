package gradus.harness.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Times a call over and over, after warming it up. */
public final class Sampler {
    private static final int FEWEST = 3;
    private static final int MOST = 100;

    /** Shorter calls are timed in batches, so that reading the clock costs nothing beside them. */
    private static final double SHORTEST_SAMPLE = 50e-6;

    private Sampler() {}

    /** The seconds of each timed call. The call has been made before, so a slow one needs no more warming. */
    public static List<Double> sample(Runnable call, Budget budget) {
        double warmUp = Math.min(budget.seconds() / 8, 1.5); // The JIT compiler needs about as long in any budget.
        List<Double> samples = new ArrayList<>();
        double each = seconds(call);
        if (each > warmUp) {
            samples.add(each);
        }
        for (double spent = each; spent < warmUp; ) {
            int batch = batch(each);
            each = secondsEach(call, batch);
            spent += each * batch;
        }
        int batch = batch(each);
        for (double spent = 0; samples.size() < FEWEST || (spent < budget.sampling() && samples.size() < MOST); ) {
            samples.add(secondsEach(call, batch));
            spent += samples.getLast() * batch;
        }
        return List.copyOf(samples);
    }

    /** For a call that times itself: what it returned after the warm-up, often enough for a 99th percentile. */
    public static <T> List<T> collect(Supplier<T> call, Budget budget) {
        // Ranks keep every core busy, so the compiler gets little of the time that passes.
        double warmUp = Math.min(budget.seconds() / 4, 5);
        List<T> results = new ArrayList<>();
        for (double spent = 0; spent < warmUp; results.clear()) {
            spent += seconds(() -> results.add(call.get()));
        }
        for (double spent = 0; results.size() < FEWEST || (spent < budget.sampling() && results.size() < 10 * MOST); ) {
            spent += seconds(() -> results.add(call.get()));
        }
        return List.copyOf(results);
    }

    public static double seconds(Runnable call) {
        return secondsEach(call, 1);
    }

    private static int batch(double each) {
        return each >= SHORTEST_SAMPLE ? 1 : (int) Math.min(20 * SHORTEST_SAMPLE / each, 100_000);
    }

    private static double secondsEach(Runnable call, int times) {
        long start = System.nanoTime();
        for (int i = 0; i < times; i++) {
            call.run();
        }
        return Math.max(System.nanoTime() - start, 1) * 1e-9 / times;
    }
}
