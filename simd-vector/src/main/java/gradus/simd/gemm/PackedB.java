package gradus.simd.gemm;

import static gradus.simd.gemm.Lanes.LANES;
import static gradus.simd.gemm.Lanes.SPECIES;

import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import jdk.incubator.vector.FloatVector;

/**
 * A block of B, copied into the order in which the micro-kernel reads it: slivers of NR columns, each row after row.
 * It lies in {@link #aligned} or in {@link #array}, as the kernel asks.
 *
 * <p>The last sliver's spare columns hold leftovers. They only reach cells beyond the edge of C, which are never stored.
 */
public final class PackedB {
    private static final boolean ALIGNED = MicroKernel.BEST.readsAlignedB();
    private static final int NR = MicroKernel.NR;

    final MemorySegment aligned;
    final float[] array;
    private final float[] row;

    public PackedB(Workspace workspace) {
        Blocking blocking = workspace.blocking();
        // Spare rows after the last sliver. The aligned kernel takes a slice of the greatest depth. For the other, C2
        // checks the bounds of both steps before the loop, and compiles a slower loop if an odd depth ever fails that.
        int floats = blocking.kc() * blocking.nc() + (ALIGNED ? Blocking.MAX_KC : 2) * NR;
        this(
                ALIGNED ? workspace.borrow((long) floats * Float.BYTES) : MemorySegment.NULL,
                new float[ALIGNED ? 0 : floats],
                blocking.nc());
    }

    PackedB(MemorySegment aligned, float[] array, int cols) {
        this.aligned = aligned;
        this.array = array;
        this.row = new float[cols];
    }

    /** Packs {@code depth} rows and {@code cols} columns of B, from (firstRow, firstCol) on. */
    public void pack(Source b, int firstRow, int firstCol, int depth, int cols) {
        for (int p = 0; p < depth; p++) {
            b.copyRow(firstRow + p, firstCol, cols, row);
            dealRow(p, depth, cols);
        }
    }

    /** The sliver that begins with column {@code col} starts at float number {@code col * depth}. */
    private void dealRow(int p, int depth, int cols) {
        for (int col = 0; col < cols; col += NR) {
            int at = col * depth + p * NR;
            for (int j = 0; j < NR; j += LANES) {
                FloatVector vector = FloatVector.fromArray(SPECIES, row, col + j);
                if (ALIGNED) {
                    vector.intoMemorySegment(aligned, (long) (at + j) * Float.BYTES, ByteOrder.nativeOrder());
                } else {
                    vector.intoArray(array, at + j);
                }
            }
        }
    }
}
