package gradus.simd.ep;

import gradus.core.ep.EpOptions;
import gradus.core.ep.EpShape;
import gradus.core.ep.RowFormat;
import gradus.core.ep.RowKernels;
import gradus.core.ep.RowSum;
import gradus.core.ep.Rows;
import gradus.simd.gemm.WarmUp;
import java.lang.foreign.Arena;

/**
 * Gets the row kernels compiled before the ranks start. Once they run they keep every core busy, waiting included, and
 * the compiler needs seconds to catch up.
 */
public final class RowWarmUp {
    /** A rank with fewer channels is done on cold code sooner than that can be compiled. */
    private static final long FEWEST_CHANNELS = 1 << 19;

    private static final int HIDDEN = 512;
    private static final int TERMS = 8;

    private RowWarmUp() {}

    /** One thread at a time, so that the first leaves the other cores to the compiler and the rest find it done. */
    public static synchronized void before(EpShape shape, EpOptions options) {
        if ((long) shape.maxTokens() * shape.hidden() < FEWEST_CHANNELS) {
            return;
        }
        try (Arena arena = Arena.ofShared()) {
            RowKernels kernels = new VectorRowKernels();
            RowSum sum = kernels.newSum(HIDDEN);
            Rows plain = Rows.allocate(arena, 2, HIDDEN, RowFormat.BF16);
            Rows sent = Rows.allocate(arena, 1, HIDDEN, options.format());
            plain.memory().fill((byte) 0x3F);
            WarmUp.untilCompiled(() -> {
                kernels.cast(plain, 0, sent, 0);
                kernels.cast(sent, 0, plain, 1);
                for (int term = 0; term < TERMS; term++) {
                    sum.add(plain, 0, 1f / TERMS);
                }
                sum.writeTo(plain, 1);
            });
        }
    }
}
