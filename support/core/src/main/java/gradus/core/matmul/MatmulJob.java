package gradus.core.matmul;

import java.util.Map;
import java.util.Optional;

/**
 * A variant prepared for one shape. Either call {@link #multiply}, or take the steps one by one: {@link #load}, then
 * {@link #run} any number of times, then {@link #fetch}. A job may be reused with other arrays, and used from any
 * thread, one at a time. The shipped jobs refuse any other use: see {@link GuardedJob}.
 */
public interface MatmulJob extends AutoCloseable {

    /** Puts A and B where the arithmetic happens, and names the caller's array for C. Does none of the product. */
    void load(float[] a, float[] b, float[] c);

    /** Computes C and its minima from what was loaded, packing and searching included, and waits for the end. */
    Minima run();

    /** Brings C into the caller's array, if it is not there already. */
    default void fetch() {}

    /** From arrays to arrays. A job may overlap the three steps. */
    default Minima multiply(float[] a, float[] b, float[] c) {
        load(a, b, c);
        Minima minima = run();
        fetch();
        return minima;
    }

    /** What this job runs on or how it is set up, in a few words, such as "NVIDIA H100"; empty if nothing varies. */
    default Optional<String> detail() {
        return Optional.empty();
    }

    /** Why the last product was handed, whole or in part, to another kernel; empty if it was not. */
    default Optional<String> fallback() {
        return Optional.empty();
    }

    /** How many single cells of the last product failed the tensor cores' guard, and were made again in FP32. */
    default long repairedCells() {
        return 0;
    }

    /** The seconds that the last product spent in each phase, in order; empty if the job does not tell them apart. */
    default Map<String, Double> phases() {
        return Map.of();
    }

    /** Frees threads and memory. */
    @Override
    default void close() {}
}
