package gradus.simd.gemm;

import static gradus.simd.gemm.Lanes.LANES;
import static gradus.simd.gemm.Lanes.SPECIES;
import static gradus.simd.gemm.MicroKernel.NR;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import gradus.core.Ints;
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
    static final boolean ALIGNED = MicroKernel.BEST.readsAlignedB();

    /** The rows that are read together, so that their cache misses overlap. A Xeon gained a sixth at 35x8457x4096. */
    private static final int SIDE_BY_SIDE = 4;

    final AlignedBuffer aligned;
    final float[] array;
    private final int kc, sliverCols;

    public PackedB(Blocking blocking) {
        this(blocking.kc(), blocking.nc(), NR);
    }

    /** For tiles of this width. If that is less than a vector, each column is a sliver, so that vectors run along k. */
    public PackedB(int kc, int nc, int tileCols) {
        sliverCols = tileCols < LANES ? 1 : tileCols;
        // Spare rows after the last sliver. The aligned kernel takes a slice of the greatest depth. For the other, C2
        // checks the bounds of both steps before the loop, and compiles a slower loop if an odd depth ever fails that.
        int floats = kc * nc + (ALIGNED ? Blocking.MAX_KC : 2) * sliverCols;
        aligned = new AlignedBuffer(ALIGNED ? (long) floats * Float.BYTES : 0);
        array = new float[ALIGNED ? 0 : floats];
        this.kc = kc;
    }

    /** Packs these cells of a block, which starts at a multiple of kc. Threads may pack different rows at the same time. */
    public void pack(Source b, Range rows, Range cols) {
        int width = Ints.roundUp(cols.size(), sliverCols), p = 0, first = rows.start() % kc;
        // Straight from B's own array, except for the last few rows, or where the padding would lie beyond its end.
        for (; b instanceof Block block && p + SIDE_BY_SIDE <= rows.size(); p += SIDE_BY_SIDE) {
            int start = block.index(rows.start() + p, cols.start());
            if (width > block.data().length - start - (SIDE_BY_SIDE - 1) * block.stride()) {
                break;
            }
            for (int j = 0; j < width; j += LANES) {
                for (int i = 0; i < SIDE_BY_SIDE; i++) {
                    copyVector(block.data(), start + i * block.stride() + j, first + p + i, j);
                }
            }
        }
        for (float[] row = new float[p < rows.size() ? width : 0]; p < rows.size() && width > 0; p++) {
            b.copyRow(rows.start() + p, cols.start(), cols.size(), row);
            for (int j = 0; j < width; j += LANES) {
                copyVector(row, j, first + p, j);
            }
        }
    }

    /** As {@link #pack}, for any width. The rows of a narrow B are too short to be copied one at a time. */
    public void packBlock(Block b, Range rows, Range cols) {
        int start = b.index(rows.start(), cols.start());
        if (sliverCols == 1) {
            for (int j = 0; j < cols.size(); j++) {
                gather(b.data(), start + j, b.stride(), rows.size(), j * kc);
            }
        } else if (b.stride() == sliverCols) {
            gather(b.data(), start, 1, rows.size() * sliverCols, 0); // B is one sliver as it lies.
        } else {
            pack(b, rows, cols);
        }
    }

    @Override
    public void close() {
        aligned.close();
    }

    /** Where the sliver that begins with this column of the block lies. */
    int sliverStart(int col) {
        return col * kc;
    }

    int nextColumn(int start) {
        return start + kc;
    }

    MemorySegment sliver(int start) {
        return aligned.memory().asSlice(ALIGNED ? (long) start * Float.BYTES : 0);
    }

    private void gather(float[] from, int start, int stride, int count, int to) {
        MemorySegment memory = ALIGNED ? aligned.memory() : MemorySegment.ofArray(array);
        if (stride == 1) {
            MemorySegment.copy(from, start, memory, JAVA_FLOAT, (long) to * Float.BYTES, count);
            return;
        }
        for (int i = 0; i < count; i++) {
            memory.setAtIndex(JAVA_FLOAT, to + i, from[start + i * stride]);
        }
    }

    /** Copies one vector to its sliver, as the cells of the block from (row, col) on. */
    private void copyVector(float[] from, int start, int row, int col) {
        int inSliver = col & (sliverCols - 1), at = (col - inSliver) * kc + row * sliverCols + inSliver;
        FloatVector vector = FloatVector.fromArray(SPECIES, from, start);
        if (ALIGNED) {
            vector.intoMemorySegment(aligned.memory(), (long) at * Float.BYTES, ByteOrder.nativeOrder());
        } else {
            vector.intoArray(array, at);
        }
    }
}
