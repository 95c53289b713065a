package gradus.grading.call;

import static java.util.stream.Collectors.joining;

import gradus.core.Words;
import gradus.grading.child.ChildLoop.Refusal;
import gradus.grading.child.StudentCode;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The method that students write, without the last parameter that their interface adds: the threads, or the ranks. */
public record Signature(Class<?> returns, String name, List<Parameter> parameters) {
    /**
     * A number, or an array of numbers.
     *
     * @param output whether the method may write to it
     * @param split the dimension of the size whose rows the ranks share out, or {@link #WHOLE}
     */
    public record Parameter(Class<?> type, String name, boolean output, int split) {
        /** Every rank gets a copy of it all. */
        public static final int WHOLE = -1;

        public static Parameter input(Class<?> type, String name) {
            return new Parameter(type, name, false, WHOLE);
        }
    }

    /** Reads what {@link #encode} wrote. */
    public static Signature decode(String text) {
        String[] parts = text.split(" ", -1);
        List<Parameter> parameters = Stream.of(parts)
                .skip(2)
                .map(part -> part.split(":", -1))
                .map(fields -> new Parameter(
                        typeNamed(fields[0]), fields[1], Boolean.parseBoolean(fields[2]), Integer.parseInt(fields[3])))
                .toList();
        return new Signature(typeNamed(parts[0]), parts[1], parameters);
    }

    public String encode() {
        return parameters.stream()
                .map(each -> " " + each.type.getSimpleName() + ":" + each.name + ":" + each.output + ":" + each.split)
                .collect(joining("", returns.getSimpleName() + " " + name, ""));
    }

    /** The positions of the arrays that are outputs, or of those that are not. */
    public IntStream arrays(boolean outputs) {
        return IntStream.range(0, parameters.size())
                .filter(at -> parameters.get(at).type.isArray() && parameters.get(at).output == outputs);
    }

    public MethodType type() {
        return MethodType.methodType(
                returns, parameters.stream().<Class<?>>map(Parameter::type).toList());
    }

    /** With one more parameter, such as {@code int threads}. */
    public Signature with(Class<?> type, String last) {
        return new Signature(
                returns,
                name,
                Stream.concat(parameters.stream(), Stream.of(Parameter.input(type, last)))
                        .toList());
    }

    /** The entry class's method, or else a Refusal that shows how to declare it. */
    public MethodHandle find(StudentCode code, String entry) {
        return code.staticMethod(entry, name, type()).orElseThrow(() -> {
            String declaration = parameters.stream()
                    .map(each -> each.type.getSimpleName() + " " + each.name)
                    .collect(joining(", ", "static " + returns.getSimpleName() + " " + name + "(", ")"));
            return new Refusal("The class " + entry + " lacks the method that the grader calls.\n"
                    + String.join("\n        ", Words.wrap(declaration, 64)));
        });
    }

    /** The same, if there is one, as a handle that takes a last argument and drops it. */
    Optional<MethodHandle> findIgnoring(Class<?> last, StudentCode code, String entry) {
        return code.staticMethod(entry, name, type())
                .map(alone -> MethodHandles.dropArguments(alone, parameters.size(), last));
    }

    private static Class<?> typeNamed(String name) {
        return name.endsWith("[]")
                ? typeNamed(name.replace("[]", "")).arrayType()
                : Objects.requireNonNull(Class.forPrimitiveName(name));
    }
}
