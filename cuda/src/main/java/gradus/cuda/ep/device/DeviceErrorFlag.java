package gradus.cuda.ep.device;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import gradus.core.RunFailedException;
import gradus.gpu.DeviceArena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Locale;

/** A word of host memory in which any rank's kernels can report an error: {@code Layer::report} of layer.cuh. */
@SuppressWarnings("EnumOrdinal") // The kernels' enums have the same order.
public final class DeviceErrorFlag {
    private static final int TOO_MANY_ROWS = 1;

    /** What a rank waits for at a barrier. */
    public enum Awaited {
        COUNTS("counts in dispatch"),
        GRANTS("grant of rows in dispatch"),
        ROWS("rows in dispatch"),
        RESULTS("results in combine");

        private final String words;

        Awaited(String words) {
            this.words = words;
        }
    }

    private final MemorySegment word;
    private final Duration timeout;

    public DeviceErrorFlag(DeviceArena arena) {
        timeout = arena.timeout();
        word = arena.pin(Long.BYTES).fill((byte) 0);
    }

    long address() {
        return word.address();
    }

    /** Once the kernels have ended: throws what they reported, if anything, and forgets it. */
    public void check() {
        long report = word.get(JAVA_LONG, 0);
        if (report != 0) {
            word.set(JAVA_LONG, 0, 0);
            throw new RunFailedException(describe(report, timeout));
        }
    }

    static String describe(long report, Duration timeout) {
        int rank = (char) (report >> 32), detail = (int) report;
        if (report >> 48 == TOO_MANY_ROWS) {
            return "Rank " + rank + " was sent " + detail + " rows, more than it has room for, and dropped the rest."
                    + " Prepare a shape with a larger maxRows.";
        }
        return String.format(
                Locale.ROOT,
                "Rank %d waited %s s for rank %d's %s. Check that rank's GPU, or raise the timeout.",
                rank,
                timeout.toNanos() / 1e9,
                detail & 0xFFFF,
                Awaited.values()[detail >> 16].words);
    }
}
