package gradus.benchmarks;

import gradus.core.matmul.AtomicTwoSmallest;
import gradus.core.matmul.CellKey;
import gradus.core.matmul.TwoSmallest;
import gradus.simd.gemm.VectorSearch;
import java.util.Arrays;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/** The search for the two smallest cells, in cells per nanosecond, on cells that are in the cache. */
@OperationsPerInvocation(SearchBenchmark.CELLS)
public class SearchBenchmark extends VectorBenchmark {
    static final int CELLS = 1 << 16;

    /** Descending is the worst case: every cell beats the threshold. */
    @Param({"random", "descending"})
    public String order = "random";

    private final float[] c = uniform(1, CELLS);

    @Setup
    public void arrange() {
        if (order.equals("descending")) {
            Arrays.sort(c);
            for (int at = 0; at < CELLS; at++) {
                c[at] = -c[at];
            }
        }
    }

    /** Why workers search by themselves and merge once: this is slow even with no other thread to contend with. */
    @Benchmark
    public AtomicTwoSmallest atomicForEveryCell() {
        AtomicTwoSmallest search = new AtomicTwoSmallest();
        for (int at = 0; at < CELLS; at++) {
            search.offerKey(CellKey.of(c[at], at));
        }
        return search;
    }

    @Benchmark
    public TwoSmallest scalar() {
        TwoSmallest search = new TwoSmallest();
        search.offerRange(c, 0, CELLS);
        return search;
    }

    @Benchmark
    public TwoSmallest vector() {
        TwoSmallest search = new TwoSmallest();
        VectorSearch.offer(c, 0, CELLS, 0, search);
        return search;
    }
}
