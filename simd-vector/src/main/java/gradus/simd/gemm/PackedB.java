package gradus.simd.gemm;

import static gradus.simd.gemm.Lanes.LANES;
import static gradus.simd.gemm.Lanes.SPECIES;
import static gradus.simd.gemm.MicroKernel.NR;

import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import jdk.incubator.vector.FloatVector;

/**
 * A block of B, up to kc×nc cells, copied into the order in which the micro-kernel reads it: slivers of NR columns, each
 * row after row. It lies in {@link #aligned} or in {@link #array}, as the kernel asks.
 *
 * <p>The last sliver's spare columns hold leftovers. They only reach cells beyond the edge of C, which are never stored.
 */
public final class PackedB implements AutoCloseable {
    private static final boolean ALIGNED = MicroKernel.BEST.readsAlignedB();

    final AlignedBuffer aligned;
    final float[] array;
    private final float[] row;

    /** The rows that were packed last. The sliver that begins with column j starts at float number {@code j * depth}. */
    int depth;

    public PackedB(Blocking blocking) {
        // Spare rows after the last sliver. The aligned kernel takes a slice of the greatest depth. For the other, C2
        // checks the bounds of both steps before the loop, and compiles a slower loop if an odd depth ever fails that.
        int floats = blocking.kc() * blocking.nc() + (ALIGNED ? Blocking.MAX_KC : 2) * NR;
        aligned = new AlignedBuffer(ALIGNED ? (long) floats * Float.BYTES : 0);
        array = new float[ALIGNED ? 0 : floats];
        row = new float[blocking.nc()];
    }

    public void pack(Source b, Range rows, Range cols) {
        depth = rows.size();
        for (int p = 0; p < depth; p++) {
            b.copyRow(rows.start() + p, cols.start(), cols.size(), row);
            spreadRow(aligned.memory(), p, depth, cols.size());
        }
    }

    @Override
    public void close() {
        aligned.close();
    }

    private void spreadRow(MemorySegment memory, int p, int depth, int cols) {
        for (int col = 0; col < cols; col += NR) {
            int at = col * depth + p * NR;
            for (int j = 0; j < NR; j += LANES) {
                FloatVector vector = FloatVector.fromArray(SPECIES, row, col + j);
                if (ALIGNED) {
                    vector.intoMemorySegment(memory, (long) (at + j) * Float.BYTES, ByteOrder.nativeOrder());
                } else {
                    vector.intoArray(array, at + j);
                }
            }
        }
    }
}
