package gradus.grading.course;

import gradus.grading.assignment.RubricItem;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.tomlj.Toml;
import org.tomlj.TomlArray;
import org.tomlj.TomlPosition;

/**
 * A speed item's thresholds beside what the staff's solution measured.
 *
 * @param index the item's place in the rubric
 */
public record Calibration(int index, RubricItem.Speed item, double ratio) {
    /** Leaves room for noise, for another machine, and for a right solution that is less tuned. */
    private static final double FULL_SHARE = 0.8;

    private static final MathContext TWO_DIGITS = new MathContext(2, RoundingMode.FLOOR);
    private static final double LEAST_THRESHOLD = 0.0001;

    /** By how much the solution beats full marks: 0.25 for 25%. */
    public double margin() {
        return ratio / item.full() - 1;
    }

    public double suggestedFull() {
        return rounded(Math.max(FULL_SHARE * ratio, 2 * LEAST_THRESHOLD));
    }

    /** It keeps its proportion to full. */
    public double suggestedZero() {
        return rounded(Math.max(suggestedFull() * Math.min(item.zero() / item.full(), 0.99), LEAST_THRESHOLD));
    }

    /** Puts the suggested thresholds in the text of the file, and leaves every other character as it is. */
    static String rewrite(String text, List<Calibration> calibrations) {
        // A space stands in for a byte order mark, which TOML does not allow.
        TomlArray rubric = Toml.parse(text.replaceFirst("^\uFEFF", " ")).getArrayOrEmpty("rubric");
        // From the right, so that one edit does not move the next in an inline table.
        Map<TomlPosition, Double> edits = new TreeMap<>(Comparator.comparingInt(TomlPosition::column)
                .thenComparingInt(TomlPosition::line)
                .reversed());
        for (Calibration one : calibrations) {
            edits.put(Objects.requireNonNull(rubric.getTable(one.index).inputPositionOf("zero")), one.suggestedZero());
            edits.put(Objects.requireNonNull(rubric.getTable(one.index).inputPositionOf("full")), one.suggestedFull());
        }
        String[] lines = text.split("\n", -1);
        edits.forEach((key, value) -> {
            String line = lines[key.line() - 1];
            int start = line.offsetByCodePoints(0, key.column() - 1);
            String number = BigDecimal.valueOf(value).stripTrailingZeros().toPlainString();
            lines[key.line() - 1] =
                    line.substring(0, start) + line.substring(start).replaceFirst("(=\\s*)[\\w.+-]+", "$1" + number);
        });
        return String.join("\n", lines);
    }

    private static double rounded(double value) {
        return BigDecimal.valueOf(value)
                .round(MathContext.DECIMAL32)
                .round(TWO_DIGITS)
                .doubleValue();
    }
}
