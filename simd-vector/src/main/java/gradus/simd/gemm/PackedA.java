package gradus.simd.gemm;

import static gradus.simd.gemm.Blocking.A_ROW_BYTES;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import java.lang.foreign.MemorySegment;

/** A panel of A, up to mc×kc cells, copied to rows that lie a constant {@link Blocking#A_ROW_BYTES} apart. */
public final class PackedA implements AutoCloseable {
    private final int mc;
    private final AlignedBuffer buffer;

    public PackedA(Blocking blocking) {
        mc = blocking.mc();
        buffer = new AlignedBuffer(blocking.packsA() ? mc * A_ROW_BYTES : 0);
    }

    /** Packs these rows of the panel. Threads may pack different rows at the same time. */
    public void pack(Source a, Range rows, Range depth) {
        MemorySegment panel = buffer.memory();
        float[] row = new float[a instanceof Block ? 0 : depth.size()];
        for (int i = 0, first = slot(rows.start()); i < rows.size() && depth.size() > 0; i++) {
            long to = (first + i) * A_ROW_BYTES;
            if (a instanceof Block block) {
                MemorySegment.copy(
                        block.data(),
                        block.index(rows.start() + i, depth.start()),
                        panel,
                        JAVA_FLOAT,
                        to,
                        depth.size());
            } else {
                a.copyRow(rows.start() + i, depth.start(), depth.size(), row);
                MemorySegment.copy(row, 0, panel, JAVA_FLOAT, to, depth.size());
            }
        }
    }

    @Override
    public void close() {
        buffer.close();
    }

    MemorySegment panel() {
        return buffer.memory();
    }

    /** Where a row of A lies in its panel. Panels start at the multiples of mc. */
    int slot(int row) {
        return row % mc;
    }
}
