package gradus.simulator.ptx;

import gradus.core.UnavailableException;

/** Cuts PTX into words, strings and single punctuation marks, and drops its comments. The last token is "". */
final class PtxTokens {
    private final String text;
    private int position;
    private String next = "";

    PtxTokens(String text) {
        this.text = text;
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
        position = after("\n");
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
        skipBlanks();
        int start = position;
        if (text.startsWith("\"", position)) {
            position++;
            position = after("\"");
        } else {
            while (position < text.length() && (isInWord(text.charAt(position)) || text.startsWith("::", position))) {
                position += text.charAt(position) == ':' ? 2 : 1;
            }
            position = Math.min(text.length(), Math.max(position, start + 1));
        }
        next = text.substring(start, position);
        return taken;
    }

    UnavailableException unexpected(String token) {
        long line = text.substring(0, position).lines().count();
        return new UnavailableException(
                "The simulated GPU cannot read '" + token + "' near line " + line + " of the kernel's PTX.");
    }

    private void skipBlanks() {
        while (position < text.length()) {
            if (text.charAt(position) <= ' ') {
                position++;
            } else if (text.startsWith("//", position)) {
                position = after("\n");
            } else if (text.startsWith("/*", position)) {
                position = after("*/");
            } else {
                return;
            }
        }
    }

    private int after(String end) {
        int found = text.indexOf(end, position);
        return found < 0 ? text.length() : found + end.length();
    }

    private static boolean isInWord(char c) {
        return Character.isLetterOrDigit(c) || c == '_' || c == '$' || c == '%' || c == '.';
    }
}
