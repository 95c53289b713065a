package gradus.core.files;

import gradus.core.BadInputException;
import gradus.formats.RoundingLoss;
import gradus.platform.FileErrors;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.regex.Pattern;

/**
 * One record of a text file.
 *
 * @param line where it begins, from 1
 * @param cells without their quotes and outer spaces
 * @param quoted which cells stood in quotes
 */
record TextRow(Path file, long line, List<String> cells, BitSet quoted) {
    private static final Pattern NOT_ZERO = Pattern.compile("[-+.0]*+[1-9]");

    int size() {
        return cells.size();
    }

    /** Empty beyond the row's end. */
    String cell(int column) {
        return column < size() ? cells.get(column) : "";
    }

    /** The first column that is not empty, or the size if there is none. */
    int start() {
        int column = 0;
        while (column < size() && cells.get(column).isEmpty()) {
            column++;
        }
        return column;
    }

    /** One past the last column that is not empty, or 0. */
    int end() {
        int column = size();
        while (column > 0 && cells.get(column - 1).isEmpty()) {
            column--;
        }
        return column;
    }

    boolean isEmpty() {
        return end() == 0;
    }

    boolean isText(int column) {
        return Spelling.of(cell(column)) == Spelling.TEXT;
    }

    /** Whether the row has values and nothing else, but for one label before them. */
    boolean isNumeric() {
        int first = isText(start()) ? start() + 1 : start();
        return first < end()
                && cells.subList(first, end()).stream().noneMatch(cell -> Spelling.of(cell) == Spelling.TEXT);
    }

    /** The cell's float32, by way of float64 as in NumPy. Refuses a number that would become infinite. */
    float value(int column, boolean decimalComma, RoundingLoss loss) {
        String number = Spelling.normalized(cell(column), decimalComma);
        double exact = Double.parseDouble(number);
        if (exact == 0 && NOT_ZERO.matcher(number).lookingAt()) {
            exact = Math.copySign(Double.MIN_VALUE, exact); // Too small even for a double, and yet lost.
        }
        float value = (float) exact;
        if (Float.isInfinite(value) && Spelling.hasDigit(cell(column))) {
            throw refuse(column, "overflows float32 (at most 3.4e38). Scale the values down.");
        }
        loss.count(exact, value, () -> FileErrors.quote(cell(column)) + " on line " + line);
        return value;
    }

    BadInputException refuse(String problem) {
        return new BadInputException(file + ", line " + line + ": " + problem);
    }

    BadInputException refuse(int column, String problem) {
        return new BadInputException(file + ", line " + line + ", column " + (column + 1) + ": "
                + FileErrors.quote(cell(column)) + " " + problem);
    }

    /** The row's beginning, for a message. */
    String quote() {
        return FileErrors.quote(
                String.join(" ", cells.subList(0, Math.min(size(), 40))).strip());
    }
}
