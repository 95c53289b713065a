package gradus.grading.classwide;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * What is left of some sources without their names, comments and layout: the set of all runs of a few tokens. Being a
 * set, it hardly changes when methods change places or move to another file.
 */
record Fingerprint(Set<String> runs) {
    private static final int RUN = 12;

    private static final Pattern TOKEN = Pattern.compile(
            "(?s)(?<skip>/\\*.*?(?:\\*/|\\z)|//[^\\n]*"
                    + "|\\b(?:import|package)\\s[\\w.*\\s]*;|#\\s*include[^\\n]*|@\\w+|[{}]|\\b(?:final|const|public|private|protected)\\b)"
                    + "|(?<text>\"(?:\\\\.|[^\"\\\\\\n])*+\"?)|(?<word>[A-Za-z_$\\x80-\\xFF][\\w$\\x80-\\xFF]*)|\\d[\\w.]*|\\S");

    private static final Set<String> KEYWORDS = Set.of(
            "boolean",
            "break",
            "case",
            "catch",
            "class",
            "continue",
            "do",
            "double",
            "else",
            "extends",
            "float",
            "for",
            "if",
            "int",
            "long",
            "new",
            "record",
            "return",
            "static",
            "switch",
            "synchronized",
            "this",
            "throw",
            "try",
            "void",
            "volatile",
            "while");

    static Fingerprint of(Collection<byte[]> sources) {
        Set<String> runs = new HashSet<>();
        for (byte[] source : sources) {
            List<String> tokens = TOKEN.matcher(new String(source, ISO_8859_1))
                    .results()
                    .filter(token -> token.group("skip") == null)
                    .map(Fingerprint::normalized)
                    .toList();
            for (int first = 0; first + RUN <= tokens.size(); first++) {
                runs.add(String.join(" ", tokens.subList(first, first + RUN)));
            }
        }
        return new Fingerprint(runs);
    }

    Fingerprint without(Fingerprint given) {
        Set<String> own = new HashSet<>(runs);
        own.removeAll(given.runs);
        return new Fingerprint(own);
    }

    /** The share of these runs that the other has too. */
    double shareIn(Fingerprint other) {
        return (double) runs.stream().filter(other.runs::contains).count() / runs.size();
    }

    private static String normalized(MatchResult token) {
        boolean name = token.group("word") != null && !KEYWORDS.contains(token.group());
        return name || token.group("text") != null ? "_" : token.group();
    }
}
