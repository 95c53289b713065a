package gradus.core;

import java.util.regex.Pattern;

/** Keeps text from being run, or changed, when a spreadsheet opens the CSV file that holds it. */
public final class Spreadsheet {
    /** What a spreadsheet would run as a formula, or change into a number, a date or a truth value. */
    private static final Pattern NOT_TEXT =
            Pattern.compile("(?is)\\s*(?:[=+\\-@'＝＋－＠].*|[\\d.,:/%$€£()e+\\- ]*\\d[%) ]*"
                    + "|true|false|(?:\\d+[ /-]?)?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}(?:[ /-]?\\d+)?(?<=\\d)"
                    + "|\\d+[/-]?[a-z]{2,9}|\\d+ (?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|[ap]m)[a-z]{0,6})");

    /** These come back from a spreadsheet as they went in, and a course site's import wants them bare. */
    private static final Pattern PLAIN_NUMBER = Pattern.compile("[1-9]\\d{0,10}");

    private Spreadsheet() {}

    /** The cell for a text. An apostrophe keeps it text. A semicolon goes, since some locales begin a new cell there. */
    public static String text(String value) {
        String line = Words.printable(value).replace(';', ',');
        return NOT_TEXT.matcher(line).matches() && !PLAIN_NUMBER.matcher(line).matches() ? "'" + line : line;
    }
}
