package gradus.simd.gemm;

import static gradus.simd.gemm.Blocking.SUMS_STRIDE;
import static gradus.simd.gemm.Lanes.LANES;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/**
 * Multiplies MR packed rows of A by NR packed columns of B, with the whole tile of sums in registers. {@link Kernel6x2}
 * is the shortest to read.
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
 *
 * @param readsAlignedB whether B is packed off the heap. A 64-byte load from an array spans two cache lines, which
 *     costs a tenth
 */
public record MicroKernel(int cols, boolean readsAlignedB, Tile tile) {
    /** The largest tile that this machine's registers hold. */
    static final MicroKernel BEST = !Jit.HAS_FMA
            ? new MicroKernel(KernelWithoutFma.COLS, false, KernelWithoutFma::multiply)
            : Jit.HAS_32_REGISTERS
                    ? new MicroKernel(Kernel6x4.COLS, true, Kernel6x4::multiply)
                    : new MicroKernel(Kernel6x2.COLS, false, Kernel6x2::multiply);

    public static final int MR = 6, NR = BEST.cols;

    // The kernels need C2 to inline asSlice, which it does only for a method that has been called often. On a first
    // product that is deep, C2 would get to the kernel before that, and leave it 2.6 times slower for good.
    static {
        // Loaded later, the class of heap segments would make the JVM throw the compiled kernels away.
        var _ = MemorySegment.ofArray(new float[0]);
        MemorySegment any = Arena.ofAuto().allocate(1);
        for (int call = 0; call < 30_000; call++) {
            var _ = any.asSlice(0, 1).asSlice(0);
        }
    }

    /** Multiplies the panel's MR rows from {@code row} on by the sliver at {@code bStart}, into one tile of sums. */
    interface Tile {
        void multiply(
                int depth,
                MemorySegment panel,
                int row,
                MemorySegment aligned,
                float[] b,
                int bStart,
                float[] sums,
                int corner);
    }

    /** Multiplies a strip of A by the sliver that begins j columns into the block, to the same columns of sums. */
    public static void multiply(PackedA a, PackedB b, Range strip, Range depth, int j, float[] sums) {
        MemorySegment panel = a.panel(), aligned = b.aligned.memory();
        int bStart = b.sliverStart(j);
        for (int i = 0, first = a.slot(strip.start()); i < strip.size(); i += MR) {
            BEST.tile.multiply(depth.size(), panel, first + i, aligned, b.array, bStart, sums, i * SUMS_STRIDE + j);
        }
    }

    /** The lanes and the tile, for a job's detail. */
    public static String describe() {
        return LANES + " lanes, " + MR + "x" + NR + " tile" + (Jit.HAS_FMA ? "" : ", no FMA");
    }
}
