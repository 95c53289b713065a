package gradus.core.files;

import gradus.core.BadInputException;
import gradus.core.files.ReadOptions.Decimal;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The first rows of delimited text that are not empty, split at one separator.
 *
 * @param digits the characters of the numbers in rows that hold nothing but values and a label
 * @param numbers the cells that are numbers or a spreadsheet's errors, in any row
 * @param failure what ended the sample early, if anything did
 */
record FirstRows(
        char separator,
        List<TextRow> rows,
        long digits,
        long numbers,
        @Nullable BadInputException failure) {
    private static final String SEPARATORS = "\t;,|" + TextRows.WHITESPACE;
    private static final Pattern DECLARATION = Pattern.compile("(?i)\"?sep=([\\t ,;|:^~])\"?\\1*[\\r\\n]");
    private static final Pattern ERROR_VALUE = Pattern.compile(TableLayout.ERROR_VALUE);
    private static final int MAX_ROWS = 200;
    private static final int MIN_ROWS = 4;
    private static final int ENOUGH_CHARACTERS = 1 << 16;

    /** Takes the separator that Excel's {@code sep=} line names, or else the one that makes most sense of the text. */
    static FirstRows of(Path file, Decimal decimal) throws IOException {
        Matcher declared = DECLARATION.matcher(TextRows.beginning(file));
        List<FirstRows> candidates = new ArrayList<>();
        for (char separator : (declared.lookingAt() ? declared.group(1) : SEPARATORS).toCharArray()) {
            candidates.add(split(file, separator, declared.lookingAt() ? 2 : 1));
        }
        // 1,5 is two cells, unless the user says that the comma is a decimal mark. Ties go to the first.
        FirstRows best = Collections.max(
                candidates,
                Comparator.comparingLong(FirstRows::digits)
                        .thenComparing(sample -> decimal != Decimal.COMMA || sample.separator != ',')
                        .thenComparingLong(FirstRows::numbers)
                        .thenComparing(FirstRows::failedForOtherThanSyntax));
        if (best.failure != null) {
            throw best.failure;
        }
        return best;
    }

    /** Such a refusal, as of a row too long for the heap, says more than the wrong separators' complaints. */
    private boolean failedForOtherThanSyntax() {
        return failure != null && failure.getCause() == null;
    }

    private static FirstRows split(Path file, char separator, int firstLine) throws IOException {
        List<TextRow> rows = new ArrayList<>();
        BadInputException failure = null;
        long characters = 0;
        long digits = 0;
        long numbers = 0;
        try (var source = new TextRows(file, separator, '#')) {
            while (rows.size() < MAX_ROWS && (rows.size() < MIN_ROWS || characters < ENOUGH_CHARACTERS)) {
                TextRow row = source.next();
                if (row == null) {
                    break;
                }
                if (row.isEmpty() || row.line() < firstLine) {
                    continue;
                }
                rows.add(row);
                boolean numeric = row.isNumeric();
                for (String cell : row.cells()) {
                    characters += cell.length() + 1;
                    if (Spelling.of(cell).isNumber()
                            || ERROR_VALUE.matcher(cell).matches()) {
                        numbers++;
                        digits += numeric
                                ? cell.chars()
                                        .filter(Character::isLetterOrDigit)
                                        .count()
                                : 0;
                    }
                }
            }
        } catch (BadInputException e) {
            failure = e; // The wrong separator makes sound quotes look misplaced.
        }
        return new FirstRows(separator, rows, digits, numbers, failure);
    }
}
