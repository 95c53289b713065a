package gradus.grading.cuda;

import static java.util.stream.Collectors.toUnmodifiableSet;

import gradus.gpu.KernelSource;
import gradus.grading.sandbox.SubmissionFailure;
import gradus.grading.sandbox.SubmissionFailure.Cause;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A submission's kernel and those of its own headers that it includes, by their bare names. It may include nothing else
 * but the given headers, which is what the list of allowed APIs is to Java.
 */
record KernelFiles(String entry, Map<String, String> texts) {
    static final String WORD = "[A-Za-z_]\\w*";

    /** The word in any position where it could be a directive: after a hash, its digraph or trigraph, or a comment. */
    private static final Pattern DIRECTIVE = Pattern.compile(
            "(?:#|%:|\\?\\?=|\\*/)[\\h\\f\\x0B\\x00]*+(?:include|import|embed)\\w*+(?:\\h*+\"([^\"\\n]++)\")?");

    /** The headers that tutorials include by habit. A given one stands in for them, so that no compiler's own is read. */
    private static final Pattern STANDARD_INCLUDE = Pattern.compile("(?m)^(\\uFEFF?\\h*+#\\h*+include\\h*+)[<\"]"
            + "(?:(?:assert|float|limits|math|stddef|stdint|stdio|stdlib|cuda|cuda_runtime|device_launch_parameters)\\.h"
            + "|c(?:assert|float|limits|math|stddef|stdint|stdio|stdlib))[>\"]");

    private static final String STANDARD = "standard.cuh";

    private static final Pattern SPLICE = Pattern.compile("(?:\\\\|\\?\\?/)\\h*+\\R");
    private static final Pattern COMMENTED_LINE = Pattern.compile("(?m)^\\h*+//(?!.*\\*/).*");
    private static final Pattern COMMENT = Pattern.compile("//.*|(?s:/\\*.*?(?:\\*/|\\z))");

    static KernelFiles of(Map<String, String> sources, String entry) {
        Map<String, String> byName = new HashMap<>();
        sources.forEach((path, text) -> byName.putIfAbsent(path.substring(path.lastIndexOf('/') + 1), text));
        Set<String> given = givenHeaders().keySet();
        if (!byName.containsKey(entry)) {
            throw new SubmissionFailure(Cause.REFUSED, "The submission has no " + entry + ".");
        }
        Map<String, String> texts = new TreeMap<>();
        Deque<String> pending = new ArrayDeque<>(List.of(entry));
        while (!pending.isEmpty()) {
            String name = pending.remove();
            String text =
                    STANDARD_INCLUDE.matcher(byName.getOrDefault(name, "")).replaceAll("$1\"" + STANDARD + "\"");
            if (given.contains(name) || texts.put(name, text) != null) {
                continue;
            }
            String live =
                    COMMENTED_LINE.matcher(SPLICE.matcher(text).replaceAll("")).replaceAll("");
            for (Matcher directive = DIRECTIVE.matcher(live); directive.find(); ) {
                String header = directive.group(1);
                if (header == null || !(given.contains(header) || byName.containsKey(header))) {
                    throw new SubmissionFailure(
                            Cause.REFUSED,
                            name + " includes a file that this assignment does not allow. Write #include \"NAME\", for "
                                    + String.join(", ", given) + " or a header of your own beside it.");
                }
                pending.add(header);
            }
        }
        return new KernelFiles(entry, texts);
    }

    /** By name: those that define a matmul kernel's argument and its search, and the stand-in for C's own. */
    static SortedMap<String, String> givenHeaders() {
        KernelSource contract = KernelSource.load("product.cuh");
        SortedMap<String, String> headers = new TreeMap<>(contract.headers());
        headers.put(contract.name(), contract.text());
        headers.put(STANDARD, KernelSource.load(STANDARD).text());
        return headers;
    }

    void writeTo(Path folder) throws IOException {
        for (var file : texts.entrySet()) {
            Files.writeString(folder.resolve(file.getKey()), file.getValue());
        }
    }

    /** Those outside comments, for a technique item. */
    Set<String> words() {
        Pattern word = Pattern.compile(WORD);
        return texts.values().stream()
                .flatMap(text ->
                        word.matcher(COMMENT.matcher(text).replaceAll(" ")).results())
                .map(MatchResult::group)
                .collect(toUnmodifiableSet());
    }
}
