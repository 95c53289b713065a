package gradus.grading.problem;

import static java.util.stream.Collectors.joining;

import gradus.core.Words;
import gradus.grading.call.NumberArrays;
import gradus.grading.call.Signature;
import gradus.grading.call.Signature.Parameter;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What an instructor's problem file says: its inputs, its reference, its work and how answers are compared. */
public final class ProblemFile {
    private static final String INPUTS = "inputs", WORK = "work", COMPARE = "compare";
    private static final List<String> CONSTANTS = List.of("PATTERNS", "SMALLEST", "TOLERANCE", "SPLIT");
    private static final int MOST_DIMENSIONS = 3;

    /** An assignment file is read several times in one command, and a compilation takes a second. */
    private static final Map<List<String>, ProblemFile> LOADED = new ConcurrentHashMap<>();

    /**
     * What the reference makes of an input.
     *
     * @param values its arguments as it left them, and then its result if it has one
     * @param work the rounds of loops that the input needs
     */
    record Answer(List<Object> values, long work) {}

    final ProblemClass code;
    final Signature signature;
    final List<String> dimensions, patterns;
    final int smallest;
    final double tolerance;

    private final Method inputs, work, reference;
    private final @Nullable Method compare;
    private final Map<Size, Long> bytes = new ConcurrentHashMap<>();

    /** Throws a BadInputException with the line of any mistake that shows without a submission. */
    public static ProblemFile of(String name, String text) {
        return LOADED.computeIfAbsent(List.of(name, text), _ -> new ProblemFile(new ProblemClass(name, text)));
    }

    private ProblemFile(ProblemClass code) {
        this.code = code;
        int count = code.methods().stream()
                .filter(method -> method.getName().equals(INPUTS))
                .mapToInt(method -> Math.clamp(method.getParameterCount() - 2, 1, MOST_DIMENSIONS))
                .findFirst()
                .orElse(1);
        List<Class<?>> sizes = Collections.nCopies(count, int.class);
        inputs = require(
                code,
                INPUTS,
                MethodType.methodType(Object[].class, sizes).appendParameterTypes(String.class, Random.class),
                "static Object[] inputs(int n, String pattern, Random random), with one to three sizes");
        dimensions = Stream.of(inputs.getParameters())
                .limit(count)
                .map(each -> each.getName())
                .toList();
        work = require(
                code,
                WORK,
                MethodType.methodType(long.class, sizes),
                "static long work(int " + String.join(", int ", dimensions) + ")");
        compare = code.methods().stream().noneMatch(method -> method.getName().equals(COMPARE))
                ? null
                : require(
                        code,
                        COMPARE,
                        MethodType.methodType(String.class, Object[].class, Object[].class, Object[].class),
                        "static String compare(Object[] given, Object[] expected, Object[] actual)");
        reference = reference(code);
        signature = signature(code, reference);
        patterns = code.constant("PATTERNS", String[].class, "String[] PATTERNS = {\"random\", \"sorted\"}")
                .map(Arrays::asList)
                .orElse(List.of("random"));
        smallest = code.constant("SMALLEST", Integer.class, "int SMALLEST = 2").orElse(1);
        tolerance = code.constant("TOLERANCE", Number.class, "double TOLERANCE = 1e-6")
                .orElse(0)
                .doubleValue();
        checkConstants();
    }

    /** The name of the method that students write. */
    public String method() {
        return signature.name();
    }

    /** As the file states it. */
    long work(Size size) {
        long stated = (Long) Objects.requireNonNull(
                code.call(work, " on " + describe(size), size.extents()).result());
        if (stated < 0) {
            throw code.mistake(
                    WORK,
                    "The work is " + stated + " for " + describe(size) + ". Multiply in long, as in (long) n * n.");
        }
        return Math.max(1, stated);
    }

    /** Of one call's arrays. */
    long bytes(Size size) {
        return bytes.computeIfAbsent(
                size,
                _ -> inputs(size, patterns.getFirst(), 0).stream()
                        .map(NumberArrays::asArray)
                        .mapToLong(NumberArrays::bytes)
                        .sum());
    }

    List<Object> inputs(Size size, String pattern, long seed) {
        List<Object> arguments = new ArrayList<>(size.extents());
        // The first numbers of Randoms with neighbouring seeds are nearly equal.
        arguments.addAll(List.of(pattern, new Random(new SplittableRandom(seed).nextLong())));
        String occasion = " on " + describe(size) + " with the pattern " + pattern;
        if (!(code.call(inputs, occasion, arguments).result() instanceof Object[] values)
                || values.length != reference.getParameterCount()) {
            throw code.mistake(
                    INPUTS,
                    "inputs must return " + Words.count(reference.getParameterCount(), "value")
                            + ", one for each parameter of " + method() + ".");
        }
        for (int at = 0; at < values.length; at++) {
            checkInput(values, at, size);
        }
        return List.of(values);
    }

    /** It leaves the given arrays alone. */
    Answer answer(List<Object> given, Size size) {
        List<Object> values =
                new ArrayList<>(given.stream().map(NumberArrays::copyOf).toList());
        RoundCounter.Counted counted = code.call(reference, " on " + describe(size), values);
        if (counted.result() != null) {
            values.add(counted.result());
        } else if (signature.returns() != void.class) {
            throw code.mistake(method(), method() + " returned null on " + describe(size) + ".");
        }
        return new Answer(
                values, Math.max(counted.rounds(), counted.complete() && counted.rounds() > 0 ? 1 : work(size)));
    }

    boolean comparesByItself() {
        return compare != null;
    }

    /** What is wrong, in the instructor's words. The file gets copies, so that it may sort them. */
    Optional<String> compare(List<Object> given, List<Object> expected, List<Object> actual) {
        List<Object[]> copies = Stream.of(given, expected, actual)
                .map(values -> values.stream().map(NumberArrays::copyOf).toArray())
                .toList();
        return Optional.ofNullable(
                (String) code.call(Objects.requireNonNull(compare), "", copies).result());
    }

    /** Such as "n = 100", or "rows = 3, cols = 5". */
    String describe(Size size) {
        return IntStream.range(0, dimensions.size())
                .mapToObj(at -> dimensions.get(at) + " = " + size.extents().get(at))
                .collect(joining(", "));
    }

    private void checkInput(Object[] values, int at, Size size) {
        Parameter parameter = signature.parameters().get(at);
        Object value = values[at];
        if (!signature.type().wrap().parameterType(at).isInstance(value)) {
            String found = value == null
                    ? "null"
                    : MethodType.methodType(value.getClass())
                            .unwrap()
                            .returnType()
                            .getSimpleName();
            throw code.mistake(
                    INPUTS,
                    "Value " + (at + 1) + " of inputs is " + found + ", but the parameter " + parameter.name() + " of "
                            + method() + " is " + parameter.type().getSimpleName() + ".");
        }
        if (parameter.type().isArray() && Stream.of(values).limit(at).anyMatch(value::equals)) {
            throw code.mistake(
                    INPUTS, "inputs gives one array for two parameters. Give " + parameter.name() + " its own.");
        }
        int rows = size.extents().getFirst();
        if (parameter.split() != Parameter.WHOLE && (rows == 0 || Array.getLength(value) % rows != 0)) {
            throw code.mistake(
                    "SPLIT",
                    parameter.name() + " has " + Words.count(Array.getLength(value), "element")
                            + ", which cannot be split into " + dimensions.getFirst() + " = " + rows + " rows.");
        }
    }

    private void checkConstants() {
        if (patterns.isEmpty()
                || !patterns.stream().allMatch(name -> name != null && name.matches("[\\p{L}\\p{N}_-]+"))) {
            throw code.mistake("PATTERNS", "PATTERNS needs at least one name, each of letters, digits and hyphens.");
        }
        if (smallest < 0 || smallest > 1 << 20) {
            throw code.mistake("SMALLEST", "SMALLEST must be from 0 to " + (1 << 20) + ".");
        }
        if (!(tolerance >= 0 && tolerance < 1) || (tolerance > 0 && compare != null)) {
            throw code.mistake(
                    "TOLERANCE", "TOLERANCE must be at least 0 and below 1, and has no effect beside compare.");
        }
        for (Field field : code.fields()) {
            for (String known : CONSTANTS) {
                String name = field.getName();
                boolean alike = name.equalsIgnoreCase(known) || known.equals(name + "S") || name.equals(known + "S");
                if (alike && !name.equals(known) && !Modifier.isPrivate(field.getModifiers())) {
                    throw code.mistake(
                            name, "The grader reads " + known + ", not " + name + ". Rename it, or make it private.");
                }
            }
        }
    }

    private static Method require(ProblemClass code, String name, MethodType type, String declaration) {
        return code.methods().stream()
                .filter(method -> method.getName().equals(name) && Modifier.isStatic(method.getModifiers()))
                .filter(method -> MethodType.methodType(method.getReturnType(), method.getParameterTypes())
                        .equals(type))
                .findFirst()
                .orElseThrow(() -> code.mistake(name, "It needs the method " + declaration + "."));
    }

    private static Method reference(ProblemClass code) {
        List<Method> candidates = code.methods().stream()
                .filter(method -> !Modifier.isPrivate(method.getModifiers()))
                .filter(method -> !List.of(INPUTS, WORK, COMPARE, "main").contains(method.getName()))
                .toList();
        if (candidates.isEmpty()) {
            throw code.mistake(
                    "",
                    "It needs the reference: a static method that is not private, with the name and the parameters that students write.");
        }
        if (candidates.size() > 1) {
            throw code.mistake(
                    candidates.get(1).getName(),
                    "The reference could be "
                            + candidates.stream().map(Method::getName).collect(joining(" or "))
                            + ". Make the helpers private.");
        }
        return candidates.getFirst();
    }

    /** Every array is an output, since it must end as the reference leaves it. */
    private static Signature signature(ProblemClass code, Method reference) {
        String name = reference.getName();
        Predicate<Class<?>> isPlain = type -> NumberArrays.elementOf(type).isPrimitive();
        if (!Modifier.isStatic(reference.getModifiers())
                || !isPlain.test(reference.getReturnType())
                || !Stream.of(reference.getParameterTypes()).allMatch(isPlain)) {
            throw code.mistake(
                    name,
                    name
                            + " must be static, and may take and return only primitives and flat arrays of them. Keep a grid in one array, row after row.");
        }
        List<String> split = code.constant("SPLIT", String[].class, "String[] SPLIT = {\"grid\"}")
                .map(Arrays::asList)
                .orElse(List.of());
        List<Parameter> parameters = Stream.of(reference.getParameters())
                .map(each -> new Parameter(
                        each.getType(),
                        each.getName(),
                        each.getType().isArray(),
                        split.contains(each.getName()) ? 0 : Parameter.WHOLE))
                .toList();
        for (String array : split) {
            if (parameters.stream()
                    .noneMatch(each -> each.name().equals(array) && each.type().isArray())) {
                throw code.mistake("SPLIT", name + " has no array parameter " + array + ".");
            }
        }
        if (reference.getReturnType() == void.class && parameters.stream().noneMatch(Parameter::output)) {
            throw code.mistake(name, name + " must return its answer, or write it into an array.");
        }
        return new Signature(reference.getReturnType(), name, parameters);
    }
}
