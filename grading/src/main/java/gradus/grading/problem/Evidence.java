package gradus.grading.problem;

import static java.util.stream.Collectors.joining;

import gradus.core.Words;
import gradus.grading.assignment.CellMap;
import gradus.grading.call.NumberArrays;
import gradus.grading.call.Signature;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Shows a wrong attempt within 80 columns: its numbers if they fit, and otherwise a map of the wrong elements. */
final class Evidence {
    private static final int WIDTH = 72, MOST_ELEMENTS = 36;

    private Evidence() {}

    static List<String> of(ProblemAttempt attempt) {
        Signature signature = attempt.input().file().signature;
        List<Object> given = attempt.given(),
                expected = attempt.expected(),
                actual = attempt.reply().values();
        if (Stream.of(given, expected, actual)
                .flatMap(List::stream)
                .allMatch(value -> Array.getLength(NumberArrays.asArray(value)) <= MOST_ELEMENTS)) {
            List<String> lines = new ArrayList<>();
            for (int at = 0; at < given.size(); at++) {
                lines.addAll(labelled("given " + ProblemAttempt.nameAt(at, signature), given.get(at)));
            }
            for (int at = 0; at < actual.size(); at++) {
                if (!Objects.deepEquals(expected.get(at), actual.get(at))) {
                    lines.addAll(labelled("right " + ProblemAttempt.nameAt(at, signature), expected.get(at)));
                    lines.addAll(labelled("your " + ProblemAttempt.nameAt(at, signature), actual.get(at)));
                }
            }
            return lines;
        }
        return attempt.difference()
                .filter(Difference::lengthsAgree)
                .map(found -> map(found, attempt))
                .orElse(List.of());
    }

    /** A char is shown as its number, since it may not be printable. */
    static String element(Object array, int at) {
        return array instanceof char[] chars ? String.valueOf((int) chars[at]) : String.valueOf(Array.get(array, at));
    }

    /** An array is drawn as a grid if the first size divides it into rows. */
    private static List<String> map(Difference found, ProblemAttempt attempt) {
        int length = Array.getLength(found.expected());
        List<Integer> extents = attempt.input().size().extents();
        int first = extents.getFirst();
        boolean grid = (long) first * extents.get(Math.min(1, extents.size() - 1)) == length;
        int rows = grid ? first : 1;
        return length == 1
                ? List.of()
                : CellMap.of(
                        "Your "
                                + ProblemAttempt.nameAt(
                                        found.position(), attempt.input().file().signature),
                        rows,
                        length / rows,
                        found.wrong().toArray());
    }

    private static List<String> labelled(String label, Object value) {
        Object array = NumberArrays.asArray(value);
        String elements = IntStream.range(0, Array.getLength(array))
                .mapToObj(at -> element(array, at))
                .collect(joining(" "));
        String margin = "  " + StringUtils.rightPad(label + ":", 15) + " ";
        List<String> wrapped =
                Words.wrap(elements.isEmpty() ? "(empty)" : elements, Math.max(24, WIDTH - margin.length()));
        return IntStream.range(0, wrapped.size())
                .mapToObj(at -> (at == 0 ? margin : " ".repeat(margin.length())) + wrapped.get(at))
                .toList();
    }
}
