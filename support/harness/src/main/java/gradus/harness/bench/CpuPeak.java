package gradus.harness.bench;

import com.sun.management.HotSpotDiagnosticMXBean;
import gradus.core.UnavailableException;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorSpecies;

/** The CPU's ceiling: twelve independent chains of vector multiply-adds, enough to hide their latency, per thread. */
final class CpuPeak {
    private static final VectorSpecies<Float> SPECIES = FloatVector.SPECIES_PREFERRED;
    private static final int CHAINS = 12;
    private static final int STEPS = 2_000;
    private static final long ROUND_NANOS = 60_000_000;
    private static final int WARM_UP_ROUNDS = 12;
    private static final int ROUNDS = 6;

    private CpuPeak() {}

    static double gflops(int threads) {
        HotSpotDiagnosticMXBean vm = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        if (vm.getVMOption("UseFMA").getValue().equals("false")
                || !vm.getVMOption("TieredStopAtLevel").getValue().equals("4")) {
            throw new UnavailableException("this JVM would emulate vector multiply-adds");
        }
        bestRate(1, WARM_UP_ROUNDS); // One thread leaves a core to the JIT compiler.
        return bestRate(threads, ROUNDS);
    }

    private static double bestRate(int threads, int rounds) {
        double best = 0;
        for (int round = 0; round < rounds; round++) {
            long start = System.nanoTime();
            List<CompletableFuture<Long>> workers = Stream.generate(() -> CompletableFuture.supplyAsync(
                            () -> callsUntil(start + ROUND_NANOS), Thread.ofPlatform()::start))
                    .limit(threads)
                    .toList();
            long calls = workers.stream().mapToLong(CompletableFuture::join).sum();
            best = Math.max(best, 2.0 * SPECIES.length() * CHAINS * STEPS * calls / (System.nanoTime() - start));
        }
        return best;
    }

    private static long callsUntil(long deadline) {
        float[] state = new float[CHAINS * SPECIES.length()];
        long calls = 0;
        for (; System.nanoTime() - deadline < 0; calls++) {
            spin(state, 1e-3f, 1e-3f);
        }
        return calls;
    }

    /** The chains start in memory and end there, so the compiler can neither merge them nor drop them. */
    private static void spin(float[] state, float xValue, float yValue) {
        int lanes = SPECIES.length();
        FloatVector x = FloatVector.broadcast(SPECIES, xValue);
        FloatVector y = FloatVector.broadcast(SPECIES, yValue);
        FloatVector c0 = load(state, 0), c1 = load(state, 1), c2 = load(state, 2), c3 = load(state, 3);
        FloatVector c4 = load(state, 4), c5 = load(state, 5), c6 = load(state, 6), c7 = load(state, 7);
        FloatVector c8 = load(state, 8), c9 = load(state, 9), c10 = load(state, 10), c11 = load(state, 11);
        for (int step = 0; step < STEPS; step++) {
            c0 = x.fma(y, c0);
            c1 = x.fma(y, c1);
            c2 = x.fma(y, c2);
            c3 = x.fma(y, c3);
            c4 = x.fma(y, c4);
            c5 = x.fma(y, c5);
            c6 = x.fma(y, c6);
            c7 = x.fma(y, c7);
            c8 = x.fma(y, c8);
            c9 = x.fma(y, c9);
            c10 = x.fma(y, c10);
            c11 = x.fma(y, c11);
        }
        c0.add(c1).add(c2).add(c3).add(c4).add(c5).mul(y).intoArray(state, 0);
        c6.add(c7).add(c8).add(c9).add(c10).add(c11).mul(y).intoArray(state, lanes);
    }

    private static FloatVector load(float[] state, int chain) {
        return FloatVector.fromArray(SPECIES, state, chain * SPECIES.length());
    }
}
