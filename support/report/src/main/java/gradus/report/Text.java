package gradus.report;

import gradus.report.text.Figures;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;

/** Figures as the page spells them, beyond the terminal's {@link Figures}. */
final class Text {
    private Text() {}

    static String seconds(double seconds) {
        return Figures.seconds(seconds).replace(" us", " µs");
    }

    /** Three digits, since more would be noise. */
    static String speed(double speed) {
        return Figures.number(speed < 1000 ? speed : rounded(speed, 3).doubleValue());
    }

    static String factor(double factor) {
        return "×" + speed(factor);
    }

    /** For a table, with no unit and no separators, so that a spreadsheet takes it for a number. */
    static String plain(double value) {
        return rounded(value, 3).toPlainString();
    }

    static String milliseconds(double seconds) {
        return rounded(seconds * 1e3, 4).toPlainString();
    }

    static List<String> milliseconds(Estimate seconds) {
        return List.of(milliseconds(seconds.value()), milliseconds(seconds.low()), milliseconds(seconds.high()));
    }

    private static BigDecimal rounded(double value, int digits) {
        BigDecimal rounded = new BigDecimal(value, new MathContext(digits));
        return rounded.setScale(rounded.scale() + digits - rounded.precision()); // 8 as 8.00, like its neighbours.
    }
}
