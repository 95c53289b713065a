package gradus.core.files;

import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** What the text of one cell can mean, and its value. */
enum Spelling {
    /** Nothing, NA and the like. */
    MISSING,
    /** The same number under either decimal mark: 12, 1e5, inf. */
    PLAIN,
    /** A number only if the decimal mark is a point: 1.5, 1,234.5. */
    POINT,
    /** A number only if it is a comma: 1,5 or 1.234,5. */
    COMMA,
    /** Two different numbers: 1,234 or 1.234. */
    EITHER,
    TEXT;

    /** Longer than %f makes any double. */
    private static final int MAX_LENGTH = 400;

    private static final Set<String> GAPS = Set.of("", "na", "n/a", "<na>", "null", "none");
    private static final Map<String, String> WORDS = Map.of(
            "nan", "NaN",
            "inf", "Infinity",
            "infinity", "Infinity",
            "∞", "Infinity",
            "true", "1",
            "false", "0");

    /** Apostrophes and no-break spaces group thousands in Swiss and French spreadsheets. */
    private static final String GROUPING = "'\u2019\u00A0\u202F";

    private static final Pattern WITH_POINT = number("(?:\\.\\d*)", ",");
    private static final Pattern WITH_COMMA = number("(?:,\\d+)", ".");

    static Spelling of(String cell) {
        if (cell.length() > MAX_LENGTH) {
            return TEXT;
        }
        if (isOrdinary(cell)) {
            int point = cell.indexOf('.');
            if (point < 0) {
                return PLAIN;
            }
            return cell.length() - point == 4 && WITH_COMMA.matcher(cell).matches() ? EITHER : POINT;
        }
        boolean point = WITH_POINT.matcher(cell).matches();
        boolean comma = WITH_COMMA.matcher(cell).matches();
        if (point && comma) {
            return cell.contains(".") || cell.contains(",") ? EITHER : PLAIN;
        }
        if (point || comma) {
            return point ? POINT : COMMA;
        }
        if (GAPS.contains(cell.toLowerCase(Locale.ROOT))) {
            return MISSING;
        }
        return WORDS.containsKey(unsignedWord(cell)) ? PLAIN : TEXT;
    }

    boolean isNumber() {
        return this != MISSING && this != TEXT;
    }

    /** A cell that is not {@link #TEXT}, spelt as Java parses numbers. What is missing is NaN. */
    static String normalized(String cell, boolean decimalComma) {
        if (!decimalComma && isOrdinary(cell)) {
            return cell;
        }
        if (!hasDigit(cell)) {
            String word = WORDS.getOrDefault(unsignedWord(cell), "NaN");
            return cell.startsWith("-") || cell.startsWith("−") ? "-" + word : word;
        }
        var ordinary = new StringBuilder();
        for (int i = 0; i < cell.length(); i++) {
            char c = cell.charAt(i);
            switch (c) {
                case '.', ',' -> ordinary.append((c == ',') == decimalComma ? "." : "");
                case 'd', 'D' -> ordinary.append('e'); // Fortran's exponent of a double
                case '−' -> ordinary.append('-');
                default -> {
                    if (GROUPING.indexOf(c) < 0) {
                        ordinary.append(c);
                    }
                }
            }
        }
        return ordinary.toString();
    }

    static boolean hasDigit(String cell) {
        return cell.chars().anyMatch(c -> c >= '0' && c <= '9');
    }

    /** Whether the cell is like -1.5e+3. Nearly all are, and this scan is several times faster than a pattern. */
    private static boolean isOrdinary(String cell) {
        int start = skipSign(cell, 0);
        int end = skipDigits(cell, start);
        if (end == start) {
            return false;
        }
        if (end < cell.length() && cell.charAt(end) == '.') {
            end = skipDigits(cell, end + 1);
        }
        if (end < cell.length() && (cell.charAt(end) == 'e' || cell.charAt(end) == 'E')) {
            int exponent = skipSign(cell, end + 1);
            return exponent < cell.length() && skipDigits(cell, exponent) == cell.length();
        }
        return end == cell.length();
    }

    private static int skipSign(String cell, int at) {
        return at < cell.length() && (cell.charAt(at) == '-' || cell.charAt(at) == '+') ? at + 1 : at;
    }

    private static int skipDigits(String cell, int at) {
        while (at < cell.length() && cell.charAt(at) >= '0' && cell.charAt(at) <= '9') {
            at++;
        }
        return at;
    }

    private static String unsignedWord(String cell) {
        return cell.substring(cell.startsWith("−") ? 1 : skipSign(cell, 0)).toLowerCase(Locale.ROOT);
    }

    private static Pattern number(String fraction, String groupMark) {
        String whole = "(?:\\d++|[1-9]\\d{0,2}(?:[" + groupMark + GROUPING + "]\\d{3})+)";
        return Pattern.compile("[-+−]?(?=[.,]?\\d)" + whole + "?" + fraction + "?(?:[eEdD][-+−]?\\d+)?");
    }
}
