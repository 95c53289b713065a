package gradus.grading.engine;

import gradus.core.BadInputException;
import gradus.core.Words;
import gradus.platform.FileErrors;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.tomlj.TomlArray;
import org.tomlj.TomlPosition;
import org.tomlj.TomlTable;

/** One table of a TOML file, whose every refusal names the line. */
record TomlSection(String file, Map<String, Value> values, int line) {
    /** What a key holds, and where. */
    record Value(Object content, int line) {}

    static TomlSection of(String file, TomlTable table, int line) {
        Map<String, Value> values = new LinkedHashMap<>();
        table.entrySet().forEach(entry -> {
            TomlPosition position = table.inputPositionOf(List.of(entry.getKey()));
            values.put(entry.getKey(), new Value(entry.getValue(), position == null ? line : position.line()));
        });
        return new TomlSection(file, values, line);
    }

    /** As if the key held this: a value of TOML, or a list of sections. */
    TomlSection with(String key, Object content) {
        Map<String, Value> changed = new LinkedHashMap<>(values);
        changed.put(key, new Value(content, lineOf(key)));
        return new TomlSection(file, changed, line);
    }

    TomlSection without(String... keys) {
        Map<String, Value> changed = new LinkedHashMap<>(values);
        changed.keySet().removeAll(List.of(keys));
        return new TomlSection(file, changed, line);
    }

    /** With the keys of {@code defaults} that this table lacks. */
    TomlSection over(TomlSection defaults) {
        Map<String, Value> changed = new LinkedHashMap<>(defaults.values);
        changed.putAll(values);
        return new TomlSection(file, changed, line);
    }

    /** Comes first, so that a misspelt key is reported as such, and not as a missing one. */
    void allowOnly(String... keys) {
        for (String key : values.keySet()) {
            if (!List.of(keys).contains(key)) {
                throw mistake(
                        key,
                        FileErrors.quote(key) + " is not a key here. Choose from " + String.join(", ", keys) + ".");
            }
        }
    }

    boolean has(String key) {
        return values.containsKey(key);
    }

    String text(String key) {
        if (value(key) instanceof String text && !text.isBlank()) {
            return text;
        }
        throw mistake(key, key + " must be some text in quotes.");
    }

    String text(String key, Consumer<String> check) {
        String text = text(key);
        checked(lineOf(key), text, check);
        return text;
    }

    String choice(String key, Collection<String> choices) {
        return text(key, among(key, choices));
    }

    <T> T choice(String key, List<T> choices, Function<T, String> name) {
        List<String> names = choices.stream().map(name).toList();
        return choices.get(names.indexOf(choice(key, names)));
    }

    static Consumer<String> among(String what, Collection<String> choices) {
        return text -> {
            if (!choices.contains(text)) {
                throw new BadInputException("There is no " + what + " " + FileErrors.quote(text) + " here. Choose from "
                        + String.join(", ", choices) + ".");
            }
        };
    }

    /** Empty if the key is missing. */
    List<String> texts(String key, Consumer<String> check) {
        if (!has(key)) {
            return List.of();
        }
        if (!(value(key) instanceof TomlArray array)) {
            throw mistake(key, key + " must be a list, such as [\"one\", \"two\"].");
        }
        List<String> texts = new ArrayList<>();
        for (int index = 0; index < array.size(); index++) {
            int at = lineAt(array.inputPositionOf(index));
            if (!(array.get(index) instanceof String text)) {
                throw mistake(at, "Each entry of " + key + " must be in quotes.");
            }
            checked(at, text, check);
            texts.add(text);
        }
        return List.copyOf(texts);
    }

    double number(String key, double least, double most) {
        if (value(key) instanceof Number number && number.doubleValue() >= least && number.doubleValue() <= most) {
            return number.doubleValue();
        }
        String range = Words.decimal(least, 4) + " to " + Words.decimal(most, 4);
        throw mistake(key, key + " must be a number from " + range + ", without quotes.");
    }

    int count(String key, int least, int most, int otherwise) {
        if (!has(key)) {
            return otherwise;
        }
        if (value(key) instanceof Long count && count >= least && count <= most) {
            return count.intValue();
        }
        throw mistake(key, key + " must be a whole number from " + least + " to " + most + ", without quotes.");
    }

    TomlSection section(String key) {
        if (value(key) instanceof TomlTable inner) {
            return of(file, inner, lineOf(key));
        }
        throw mistake(key, key + " must be a table. Start it with the line [" + key + "].");
    }

    List<TomlSection> sections(String key) {
        Object content = has(key) ? value(key) : null;
        if (content instanceof List<?> given) {
            return given.stream().map(TomlSection.class::cast).toList();
        }
        if (!(content instanceof TomlArray array)
                || array.isEmpty()
                || !array.toList().stream().allMatch(TomlTable.class::isInstance)) {
            throw mistake(key, "There must be at least one " + key + " item, each under a line [[" + key + "]].");
        }
        List<TomlSection> sections = new ArrayList<>();
        for (int index = 0; index < array.size(); index++) {
            sections.add(of(file, array.getTable(index), lineAt(array.inputPositionOf(index))));
        }
        return sections;
    }

    /** The key's line, or the table's own if the key is missing. */
    int lineOf(String key) {
        Value value = values.get(key);
        return value == null ? line : value.line;
    }

    private int lineAt(@Nullable TomlPosition position) {
        return position == null ? line : position.line();
    }

    BadInputException mistake(String key, String problem) {
        return mistake(lineOf(key), problem);
    }

    BadInputException mistake(int at, String problem) {
        return new BadInputException(file + ", line " + at + ": " + problem);
    }

    Object value(String key) {
        Value value = values.get(key);
        if (value == null) {
            throw mistake(key, "The table that starts here needs a line '" + key + " = ...'.");
        }
        return value.content;
    }

    private void checked(int at, String text, Consumer<String> check) {
        try {
            check.accept(text);
        } catch (BadInputException e) {
            throw mistake(at, Objects.toString(e.getMessage()));
        }
    }
}
