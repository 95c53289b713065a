package gradus.core.ep.layer;

import gradus.core.ep.EpOptions;
import gradus.core.ep.EpShape;
import gradus.core.ep.LogFmt;
import gradus.core.ep.RowFormat;
import gradus.core.ep.RowKernels;
import gradus.core.ep.RowSum;
import gradus.core.ep.Rows;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** One thread's sum of a token's results, each as it would be after the trip back: through LogFMT, if that is on. */
public final class ResultSum {
    private final RowSum sum;
    private final @Nullable LogFmt logFmt;
    private final MemorySegment message;
    private final Rows decoded;
    private int terms;

    public ResultSum(EpShape shape, EpOptions options, RowKernels kernels, Arena arena) {
        sum = kernels.newSum(shape.hidden());
        logFmt = options.logFmt() ? kernels.newLogFmt(shape.hidden()) : null;
        message = arena.allocate(options.logFmt() ? LogFmt.maxBytes(shape.hidden()) : 0);
        decoded = Rows.allocate(arena, options.logFmt() ? shape.topK() : 0, shape.hidden(), RowFormat.BF16);
    }

    public void add(Rows results, int row, float weight) {
        if (logFmt == null) {
            sum.add(results, row, weight);
        } else {
            logFmt.encode(results, row, message, 0);
            logFmt.decode(message, 0, decoded, terms);
            sum.add(decoded, terms++, weight);
        }
    }

    /** Writes the sum, and starts a new one. */
    public void writeTo(Rows out, int token) {
        terms = 0;
        sum.writeTo(out, token);
    }
}
