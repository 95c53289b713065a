package gradus.simd.gemm;

import java.lang.foreign.MemorySegment;

/**
 * Multiplies MR packed rows of A by NR packed columns of B, with the whole tile of sums in registers.
 *
 * <p>The kernels are written for C2, and each of these rules is worth a factor of two or more:
 *
 * <ul>
 *   <li>One method names every accumulator and calls no helper. A vector that is kept in an array, or passed to a
 *       method that C2 declines to inline, becomes a heap object.
 *   <li>C2 tends to load all of a step's values of A before its first FMA, and then spills sums to the stack. It does
 *       not when B's address follows directly from the loop counter, and A lies off the heap at an address that takes
 *       longer to work out. With 16 registers, B must also be an array. A spilling kernel ran at 35 GFLOP/s on Zen 3.
 *   <li>The slice of A has a constant size and the depth a constant limit, which proves A's bounds checks away.
 * </ul>
 */
public interface MicroKernel {
    /** The largest tile that this machine's registers hold. */
    MicroKernel BEST = !Jit.HAS_FMA ? new KernelWithoutFma() : Jit.HAS_32_REGISTERS ? new Kernel6x4() : new Kernel6x2();

    int MR = BEST.rows();
    int NR = BEST.cols();

    int rows();

    int cols();

    /** Whether B is packed off the heap. A 64-byte load from an array spans two cache lines, which costs a tenth. */
    boolean readsAlignedB();

    /**
     * Writes one tile of the product to {@code sums}, whose rows are {@link Blocking#SUMS_STRIDE} apart, from {@code corner} on.
     *
     * @param panel rows of A that are {@link Blocking#A_ROW_BYTES} apart; the tile's begin with {@code row}
     * @param block {@code depth} rows of one tile's width, end to end from {@code bStart}
     */
    void multiply(int depth, MemorySegment panel, int row, PackedB block, int bStart, float[] sums, int corner);

    /** The lanes and the tile, for a job's detail. */
    static String describe() {
        return Lanes.LANES + " lanes, " + MR + "x" + NR + " tile" + (Jit.HAS_FMA ? "" : ", no FMA");
    }
}
