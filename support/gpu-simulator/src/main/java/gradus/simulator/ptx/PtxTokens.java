package gradus.simulator.ptx;

import gradus.core.UnavailableException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Cuts PTX into words, strings and single punctuation marks, and drops its comments. The last token is "". */
final class PtxTokens {
    /** Blanks and comments, and then the token. A word may hold "::", as in shared::cta. */
    private static final Pattern TOKEN =
            Pattern.compile("(?:\\s++|//.*+|/\\*(?s:.*?)\\*/)*+(\"[^\"]*+\"|(?:[\\w$%.]++|::)++|[^\\s\\x00]|)");

    private final String text;
    private final Matcher matcher;
    private int position;
    private String next = "";

    PtxTokens(String text) {
        this.text = text;
        matcher = TOKEN.matcher(text);
        var _ = take();
    }

    String peek() {
        return next;
    }

    /** Takes the next token if it is this one. */
    boolean accept(String token) {
        if (!next.equals(token)) {
            return false;
        }
        var _ = take();
        return true;
    }

    void expect(String token) {
        if (!accept(token)) {
            throw unexpected(next);
        }
    }

    /** Drops every token up to and including this one. */
    void skipPast(String token) {
        while (!accept(token)) {
            if (take().isEmpty()) {
                throw unexpected("the end");
            }
        }
    }

    /** Drops the next token and the rest of its line. */
    void skipLine() {
        position = Math.max(position, text.indexOf('\n', position));
        var _ = take();
    }

    long takeInteger() {
        boolean negative = accept("-");
        String word = take(), digits = word.endsWith("U") ? word.substring(0, word.length() - 1) : word;
        try {
            long value = digits.startsWith("0x") || digits.startsWith("0X")
                    ? Long.parseUnsignedLong(digits.substring(2), 16)
                    : digits.startsWith("0b")
                            ? Long.parseUnsignedLong(digits.substring(2), 2)
                            : Long.parseUnsignedLong(digits, digits.startsWith("0") ? 8 : 10);
            return negative ? -value : value;
        } catch (NumberFormatException e) {
            throw unexpected(word);
        }
    }

    String take() {
        String taken = next;
        next = matcher.find(position) ? matcher.group(1) : "";
        position = matcher.end();
        return taken;
    }

    UnavailableException unexpected(String token) {
        long line = text.substring(0, position).lines().count();
        return new UnavailableException(
                "The simulated GPU cannot read '" + token + "' near line " + line + " of the kernel's PTX.");
    }
}
