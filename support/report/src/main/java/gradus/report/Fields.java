package gradus.report;

import com.fasterxml.jackson.databind.JsonNode;
import gradus.core.BadInputException;
import gradus.core.Words;
import gradus.platform.FileErrors;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A value in a results file, which may have been edited or cut short. Whatever is not as asked for is refused with its
 * place in the file.
 */
record Fields(JsonNode node, String file, String path) {
    /** Far beyond any time or rate, and close enough to 1 that products and quotients stay finite. */
    private static final double LARGEST = 1e30;

    Fields get(String key) {
        return new Fields(node.path(key), file, path.isEmpty() ? key : path + "." + key);
    }

    boolean has(String key) {
        return node.hasNonNull(key);
    }

    Optional<Fields> find(String key) {
        return has(key) ? Optional.of(get(key)) : Optional.empty();
    }

    /** Empty if the key is absent, as in a file from before it was added. */
    List<Fields> list(String key) {
        return find(key).map(Fields::elements).orElse(List.of());
    }

    List<Fields> elements() {
        require(node.isArray(), "a list");
        return IntStream.range(0, node.size())
                .mapToObj(i -> new Fields(node.get(i), file, path + "[" + i + "]"))
                .toList();
    }

    String text() {
        require(node.isTextual() || node.isIntegralNumber(), "text");
        return printable(node.asText());
    }

    /** Zero or more. */
    double number() {
        require(node.isNumber() && node.asDouble() >= 0 && node.asDouble() < LARGEST, "a number from 0 up");
        return node.asDouble();
    }

    double positive() {
        require(node.isNumber() && node.asDouble() > 1 / LARGEST && node.asDouble() < LARGEST, "a number above 0");
        return node.asDouble();
    }

    int count() {
        require(node.canConvertToExactIntegral() && node.canConvertToInt() && node.asInt() > 0, "a count from 1 up");
        return node.asInt();
    }

    boolean flag() {
        require(node.isBoolean(), "true or false");
        return node.asBoolean();
    }

    <E extends Enum<E>> E word(Class<E> kind) {
        List<String> words = Stream.of(kind.getEnumConstants()).map(Words::of).toList();
        require(words.contains(node.asText()), "one of " + String.join(", ", words));
        return kind.getEnumConstants()[words.indexOf(node.asText())];
    }

    /** An object of numbers, in the file's order. */
    Map<String, Double> numbersByName() {
        require(node.isObject(), "an object");
        Map<String, Double> numbers = new LinkedHashMap<>();
        node.forEachEntry((key, _) -> numbers.put(printable(key), get(key).number()));
        return numbers;
    }

    void require(boolean holds, String expected) {
        if (!holds) {
            String found = node.isMissingNode() ? "missing" : FileErrors.quote(node.toString());
            throw new BadInputException(file + " is damaged: " + printable(path) + " is " + found + ", but must be "
                    + expected + ". Use the file as gradus bench wrote it.");
        }
    }

    /** Without what would break a line of a table, steer a terminal, or make an SVG file invalid. */
    static String printable(String text) {
        return text.replaceAll("[\\p{Cc}\\p{Cf}\\p{Cs}\\p{Zl}\\p{Zp}\\uFFFE\\uFFFF]", " ");
    }
}
