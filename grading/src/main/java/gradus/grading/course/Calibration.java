package gradus.grading.course;

import gradus.grading.assignment.RubricItem;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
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
        record Edit(TomlPosition key, double value) {}
        String mark = text.startsWith("\uFEFF") ? "\uFEFF" : "";
        String body = text.substring(mark.length());
        TomlArray rubric = Toml.parse(body).getArrayOrEmpty("rubric");
        List<Edit> edits = new ArrayList<>();
        for (Calibration one : calibrations) {
            var table = rubric.getTable(one.index);
            edits.add(new Edit(Objects.requireNonNull(table.inputPositionOf("zero")), one.suggestedZero()));
            edits.add(new Edit(Objects.requireNonNull(table.inputPositionOf("full")), one.suggestedFull()));
        }
        // From the right, so that one edit does not move the next in an inline table.
        edits.sort(Comparator.comparingInt(edit -> -edit.key.column()));
        String[] lines = body.split("\n", -1);
        for (Edit edit : edits) {
            String line = lines[edit.key.line() - 1];
            int start = line.offsetByCodePoints(0, edit.key.column() - 1);
            String number = BigDecimal.valueOf(edit.value).stripTrailingZeros().toPlainString();
            lines[edit.key.line() - 1] =
                    line.substring(0, start) + line.substring(start).replaceFirst("(=\\s*)[\\w.+-]+", "$1" + number);
        }
        String rewritten = String.join("\n", lines);

        return mark + rewritten;
    }

    private static double rounded(double value) {
        return BigDecimal.valueOf(value)
                .round(MathContext.DECIMAL32)
                .round(TWO_DIGITS)
                .doubleValue();
    }
}
