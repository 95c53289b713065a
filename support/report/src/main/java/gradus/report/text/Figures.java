package gradus.report.text;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Numbers as people read them: three digits, in any locale. A figure that was not measured is a dash. */
public final class Figures {
    private static final String ABSENT = "-";

    private Figures() {}

    public static String number(@Nullable Double value) {
        if (value == null) {
            return ABSENT;
        }
        double rounded = BigDecimal.valueOf(value).round(new MathContext(3)).doubleValue();
        int decimals = rounded >= 100 ? 0 : rounded >= 10 ? 1 : rounded >= 0.1 ? 2 : 3;
        return String.format(Locale.ROOT, "%,." + decimals + "f", value);
    }

    public static String seconds(double seconds) {
        if (seconds >= 1) {
            return number(seconds) + " s";
        }
        if (seconds >= 1e-3) {
            return number(seconds * 1e3) + " ms";
        }
        return seconds >= 1e-6 ? number(seconds * 1e6) + " us" : number(seconds * 1e9) + " ns";
    }

    public static String phases(Map<String, Double> phases) {
        return phases.entrySet().stream()
                .map(phase -> phase.getKey() + " " + seconds(phase.getValue()))
                .collect(Collectors.joining(", "));
    }

    public static String percent(@Nullable Double share) {
        return share == null ? ABSENT : String.format(Locale.ROOT, "%.0f%%", 100 * share);
    }

    public static String error(double error) {
        return error == 0 ? "0" : String.format(Locale.ROOT, "%.1e", error);
    }

    public static String bytes(long bytes) {
        if (bytes >= 1e9) {
            return gigabytes(bytes);
        }
        if (bytes >= 1e6) {
            return number(bytes / 1e6) + " MB";
        }
        return bytes >= 1e4 ? number(bytes / 1e3) + " kB" : String.format(Locale.ROOT, "%,d bytes", bytes);
    }

    public static String gigabytes(long bytes) {
        return number(bytes / 1e9) + " GB";
    }
}
