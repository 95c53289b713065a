package gradus.report.data;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.databind.JsonNode;
import gradus.core.BadInputException;
import gradus.core.Words;
import gradus.harness.results.Positive;
import gradus.platform.FileErrors;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A value in a results file, which may have been edited or cut short. It is read into the record that wrote it, and
 * whatever does not fit is refused with its place in the file. A key may be absent if its component is nullable, a list,
 * a map or a flag, so a file from before that key was added still opens.
 *
 * @param parts readers for the components whose type depends on other keys of the same object
 */
record Fields(JsonNode node, String file, String path, Map<Class<?>, Function<Fields, @Nullable Object>> parts) {
    /** Far beyond any time or rate, and close enough to 1 that products and quotients stay finite. */
    private static final double LARGEST = 1e30;

    Fields get(String key) {
        return new Fields(node.path(key), file, path.isEmpty() ? key : path + "." + key, parts);
    }

    boolean isAbsent() {
        return node.isMissingNode() || node.isNull();
    }

    List<Fields> elements() {
        require(node.isArray() || isAbsent(), "a list");
        return IntStream.range(0, node.size())
                .mapToObj(i -> new Fields(node.get(i), file, path + "[" + i + "]", parts))
                .toList();
    }

    <T> T as(Class<T> type) {
        return type.cast(value(type, false));
    }

    List<Double> times() {
        require(!elements().isEmpty(), "a list of seconds");
        return elements().stream().map(time -> time.number(true)).toList();
    }

    String oneOf(List<String> words) {
        require(words.contains(node.asText()), "one of " + String.join(", ", words));
        return node.asText();
    }

    double number(boolean positive) {
        boolean inRange =
                node.isNumber() && node.asDouble() < LARGEST && node.asDouble() > (positive ? 1 / LARGEST : -LARGEST);
        require(inRange, positive ? "a number above 0" : "a number");
        return node.asDouble();
    }

    void require(boolean holds, String expected) {
        if (!holds) {
            String found = node.isMissingNode() ? "missing" : FileErrors.quote(node.toString());
            throw new BadInputException(file + " is damaged: " + Words.printable(path) + " is " + found
                    + ", but must be " + expected + ". Use the file as gradus bench wrote it.");
        }
    }

    private Object value(Type type, boolean positive) {
        if (type instanceof ParameterizedType generic) {
            Type element = generic.getActualTypeArguments()[generic.getActualTypeArguments().length - 1];
            if (generic.getRawType() == List.class) {
                return positive
                        ? times()
                        : elements().stream()
                                .map(item -> item.value(element, false))
                                .toList();
            }
            require(node.isObject() || isAbsent(), "an object");
            Map<String, Object> map = new LinkedHashMap<>();
            node.forEachEntry((key, _) -> map.put(Words.printable(key), get(key).value(element, positive)));
            return map;
        }
        Class<?> kind = MethodType.methodType((Class<?>) type).wrap().returnType();
        if (kind.isRecord()) {
            return record(kind, "");
        } else if (kind.isEnum()) {
            List<String> words = Stream.of(kind.getEnumConstants())
                    .map(constant -> Words.of((Enum<?>) constant))
                    .toList();
            return kind.getEnumConstants()[words.indexOf(oneOf(words))];
        } else if (kind == String.class) {
            require(node.isTextual(), "text");
            return Words.printable(node.asText());
        } else if (kind == Boolean.class) {
            require(node.isBoolean() || isAbsent(), "true or false");
            return node.asBoolean();
        } else if (kind == Double.class) {
            return number(positive);
        }
        boolean fits = node.canConvertToExactIntegral()
                && (kind == Long.class ? node.canConvertToLong() : node.canConvertToInt());
        require(fits && (!positive || node.asLong() > 0), positive ? "a count from 1 up" : "a whole number");
        return kind == Long.class ? (Object) node.asLong() : (Object) node.asInt();
    }

    private Object record(Class<?> type, String prefix) {
        List<RecordComponent> components = List.of(type.getRecordComponents());
        Class<?>[] types = components.stream().map(RecordComponent::getType).toArray(Class<?>[]::new);
        @Nullable
        Object[] values =
                components.stream().map(part -> component(part, prefix)).toArray();
        try {
            Constructor<?> canonical = type.getDeclaredConstructor(types);
            canonical.setAccessible(true);
            return canonical.newInstance(values);
        } catch (ReflectiveOperationException e) {
            throw new BadInputException(file + " is damaged at " + path + ": " + e.getCause() + ".", e);
        }
    }

    private @Nullable Object component(RecordComponent component, String prefix) {
        Function<Fields, @Nullable Object> reader = parts.get(component.getType());
        JsonUnwrapped unwrapped = component.getAccessor().getAnnotation(JsonUnwrapped.class);
        if (reader != null) {
            return reader.apply(this);
        }
        if (unwrapped != null) {
            String inner = prefix + unwrapped.prefix();
            // An optional part is there if its last required key is. Its first keys may be shared with other parts.
            boolean absent = isNullable(component)
                    && Stream.of(component.getType().getRecordComponents())
                            .filter(own -> !isNullable(own))
                            .reduce((_, later) -> later)
                            .filter(last -> get(inner + key(last)).isAbsent())
                            .isPresent();
            return absent ? null : record(component.getType(), inner);
        }
        Fields field = get(prefix + key(component));
        return field.isAbsent() && isNullable(component)
                ? null
                : field.value(component.getGenericType(), component.isAnnotationPresent(Positive.class));
    }

    private static String key(RecordComponent component) {
        JsonProperty renamed = component.getAccessor().getAnnotation(JsonProperty.class);
        return renamed == null ? component.getName() : renamed.value();
    }

    private static boolean isNullable(RecordComponent component) {
        return component.getAnnotatedType().isAnnotationPresent(Nullable.class);
    }
}
