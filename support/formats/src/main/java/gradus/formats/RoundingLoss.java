package gradus.formats;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Counts what one file's values lose on their way into float32.
 *
 * <p>Nearly every float64 loses its digits beyond the seventh, which is expected and needs no warning. Two losses do
 * need one: a whole number that becomes another, and a value so small that it keeps fewer digits, or none.
 */
public final class RoundingLoss {
    /** From here on every double is a whole number, so being whole says nothing about what it counts. */
    private static final double ALL_WHOLE = 0x1p53;

    private final Path file;
    private long rounded;
    private long wholeNumbers;
    private long underflows;
    private String example = "";

    public RoundingLoss(Path file) {
        this.file = file;
    }

    /** Counts one value. {@code where} gives its text and place, and is asked only for the first serious loss. */
    public void count(double exact, float stored, Supplier<String> where) {
        if (exact == stored || Double.isNaN(exact)) {
            return;
        }
        rounded++;
        boolean tiny = Math.abs(exact) < Float.MIN_NORMAL;
        boolean whole = exact == Math.rint(exact) && Math.abs(exact) < ALL_WHOLE;
        // 1e12 is no float32, but it is how one is written, so the user gets back what they typed.
        if ((tiny || whole) && Double.parseDouble(Float.toString(stored)) != exact) {
            remember(stored, where);
            underflows += tiny ? 1 : 0;
            wholeNumbers += tiny ? 0 : 1;
        }
    }

    /** Counts an integer that {@code stored} does not equal. */
    public void countChangedInteger(float stored, Supplier<String> where) {
        remember(stored, where);
        rounded++;
        wholeNumbers++;
    }

    /** The values that float32 does not hold exactly, the harmless ones included. */
    public long rounded() {
        return rounded;
    }

    /** A sentence for the user, if a whole number changed or a value underflowed. */
    public Optional<String> warning() {
        List<String> kinds = new ArrayList<>();
        if (wholeNumbers > 0) {
            kinds.add(counted(wholeNumbers, "whole number") + " beyond 16,777,216 changed");
        }
        if (underflows > 0) {
            kinds.add(counted(underflows, "value") + " below 1.2e-38 underflowed");
        }
        return kinds.isEmpty()
                ? Optional.empty()
                : Optional.of(file + ": float32 lost part of the input on reading: " + String.join(", and ", kinds)
                        + " (" + example + ").");
    }

    private void remember(float stored, Supplier<String> where) {
        if (example.isEmpty()) {
            example = where.get() + " became "
                    + (stored == Math.rint(stored) ? String.format(Locale.ROOT, "%.0f", stored) : stored);
        }
    }

    private static String counted(long count, String noun) {
        return String.format(Locale.ROOT, "%,d %s%s", count, noun, count == 1 ? "" : "s");
    }
}
