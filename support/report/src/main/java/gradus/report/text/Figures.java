package gradus.report.text;

import gradus.core.Words;
import gradus.harness.results.Machine;
import gradus.harness.results.Peak;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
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
        if (rounded > 0 && rounded < 0.001) { // It would be shown as 0.
            return error(value);
        }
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

    /** The same on the page, which has the letter µ. */
    public static String time(double seconds) {
        return seconds(seconds).replace(" us", " µs");
    }

    /** The same for a phase, which may not have happened. */
    public static String phase(double seconds) {
        return seconds == 0 ? "none" : seconds(seconds);
    }

    public static String phases(Map<String, Double> phases) {
        return phases.entrySet().stream()
                .map(phase -> phase.getKey() + " " + phase(phase.getValue()))
                .collect(Collectors.joining(", "));
    }

    /** Three digits even in the thousands, since more would be noise. */
    public static String speed(double speed) {
        return number(speed < 1000 ? speed : rounded(speed, 3).doubleValue());
    }

    public static String factor(double factor) {
        return "×" + speed(factor);
    }

    /** With no unit and no separators, so that a spreadsheet takes it for a number. */
    public static String plain(double value) {
        return rounded(value, 3).toPlainString();
    }

    public static String milliseconds(double seconds) {
        return rounded(seconds * 1e3, 4).toPlainString();
    }

    /** Empty if there are none. */
    public static String repaired(long cells) {
        String subject = cells == 1 ? "cell was" : "cells were";
        return cells == 0 ? "" : String.format(Locale.ROOT, "%,d %s made again in FP32", cells, subject);
    }

    public static String busy(double cores) {
        return String.format(
                Locale.ROOT,
                "Other programs kept up to %.1f cores busy, so these times are too long and uneven. Close those programs, and run this again.",
                cores);
    }

    public static String machine(Machine machine) {
        String gpus = machine.gpus().isEmpty() ? "" : "; " + String.join(", ", machine.gpus());
        return machine.cpu() + ", " + Words.count(machine.cores(), "core") + gpus;
    }

    public static String peaks(List<Peak> peaks) {
        return peaks.stream()
                .map(peak -> number(peak.gflops()) + " GFLOP/s"
                        + (peak.bytesPerSecond() == null ? "" : " and " + number(peak.bytesPerSecond() / 1e9) + " GB/s")
                        + " on "
                        + (peak.threads() == null ? "the GPU's FP32 cores" : Words.count(peak.threads(), "thread")))
                .collect(Collectors.joining("; "));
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

    private static BigDecimal rounded(double value, int digits) {
        BigDecimal rounded = new BigDecimal(value, new MathContext(digits));
        return rounded.setScale(rounded.scale() + digits - rounded.precision()); // 8 as 8.00, like its neighbours.
    }
}
