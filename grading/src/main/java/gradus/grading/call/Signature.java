package gradus.grading.call;

import static java.util.stream.Collectors.joining;

import gradus.core.Words;
import gradus.grading.child.ChildLoop.Refusal;
import java.lang.invoke.MethodType;
import java.util.List;
import java.util.Objects;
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

    /** As it is written in Java, with one more parameter, such as "int threads". */
    public String declaration(String last) {
        return parameters.stream()
                .map(each -> each.type.getSimpleName() + " " + each.name + ", ")
                .collect(joining("", "static " + returns.getSimpleName() + " " + name + "(", last + ")"));
    }

    Refusal missingFrom(String entry, String last) {
        return new Refusal("The class " + entry + " lacks the method that the grader calls.\n"
                + String.join("\n        ", Words.wrap(declaration(last), 64)));
    }

    private static Class<?> typeNamed(String name) {
        return name.endsWith("[]")
                ? typeNamed(name.replace("[]", "")).arrayType()
                : Objects.requireNonNull(Class.forPrimitiveName(name));
    }
}
