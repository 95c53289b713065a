package gradus.gpu;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;

/**
 * Fills in a kernel's struct by its fields' names. It takes their order from the C++ declaration, so the two sides cannot
 * drift apart. The struct must declare fields of 8 bytes first, then fields of type {@code int}, and then any methods.
 */
public final class StructBuilder {
    private static final Map<String, List<Field>> DECLARED = new ConcurrentHashMap<>();

    /** One field, in the order of the declaration. */
    public record Field(String name, boolean isInt) {}

    private final String name;
    private final List<Field> fields;
    private final Map<String, Long> values = new HashMap<>();

    /** The struct with this name, in a kernel file such as "ep/layer.cuh". */
    public StructBuilder(String file, String name) {
        this.name = name;
        fields = DECLARED.computeIfAbsent(file + " " + name, _ -> parse(KernelSource.load(file), name));
    }

    public List<Field> fields() {
        return fields;
    }

    public StructBuilder set(String field, long value) {
        values.put(field, value);
        return this;
    }

    /** Fails unless exactly the declared fields were set. */
    public Struct build() {
        List<String> names = fields.stream().map(Field::name).toList();
        if (!values.keySet().equals(Set.copyOf(names))) {
            throw new IllegalStateException(name + " has the fields " + names + ", not " + values.keySet());
        }
        return new Struct(
                valuesOf(false).toArray(),
                valuesOf(true).mapToInt(Math::toIntExact).toArray());
    }

    private LongStream valuesOf(boolean ints) {
        return fields.stream()
                .filter(field -> field.isInt == ints)
                .mapToLong(field -> values.getOrDefault(field.name, 0L));
    }

    private static List<Field> parse(KernelSource source, String name) {
        Matcher body = Pattern.compile("struct " + name + " \\{(.*?);\\s*(template|__device__|})", Pattern.DOTALL)
                .matcher(source.text().replaceAll("//.*", ""));
        if (!body.find()) {
            throw new IllegalArgumentException(source.name() + " declares no struct " + name);
        }
        List<Field> fields = new ArrayList<>();
        for (String declaration : body.group(1).split(";", -1)) {
            boolean isInt = declaration.matches("\\s*int [\\w\\s,]+");
            for (String declarator : declaration.split(",", -1)) {
                fields.add(new Field(declarator.replaceAll("(?s).*\\W", ""), isInt));
            }
        }
        return List.copyOf(fields);
    }
}
