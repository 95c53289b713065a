package gradus.grading.problem;

import gradus.core.BadInputException;
import gradus.core.RunFailedException;
import gradus.grading.compile.ProblemCompiler;
import gradus.platform.Scratch;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** A problem file, compiled and loaded. Whatever goes wrong in its code is a BadInputException that names the line. */
final class ProblemClass {
    final String fileName, text;
    final ProblemCompiler.Compiled compiled;

    private final Class<?> type;

    ProblemClass(String fileName, String text) {
        this.fileName = fileName;
        this.text = text;
        try (Scratch scratch = Scratch.folder("problem")) {
            Path folder = Files.createDirectory(scratch.path().resolve("classes"));
            compiled = ProblemCompiler.compile(fileName, text, folder);
            Map<String, byte[]> counting = new HashMap<>(compiled.classes());
            counting.replaceAll((_, plain) -> RoundCounter.rewrite(plain, folder));
            type = new Loader(counting).loadClass(compiled.mainClass());
        } catch (IOException | ClassNotFoundException e) {
            throw new RunFailedException(fileName + " could not be compiled: " + e + ".", e);
        }
    }

    private static final class Loader extends ClassLoader {
        private final Map<String, byte[]> classes;

        Loader(Map<String, byte[]> classes) {
            super(getPlatformClassLoader());
            this.classes = classes;
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            byte[] bytes = classes.get(name);
            if (name.equals(RoundCounter.class.getName())) {
                return RoundCounter.class;
            } else if (bytes == null) {
                throw new ClassNotFoundException(name);
            }
            return defineClass(name, bytes, 0, bytes.length);
        }
    }

    /** In the order of the source. */
    List<Method> methods() {
        return Stream.of(type.getDeclaredMethods())
                .filter(method -> !method.isSynthetic())
                .sorted(Comparator.comparingInt(method -> lineOf(method.getName())))
                .toList();
    }

    List<Field> fields() {
        return Stream.of(type.getDeclaredFields())
                .filter(field -> !field.isSynthetic())
                .toList();
    }

    /** Empty if the file has no field of that name. {@code declaration} shows how to write one. */
    <T> Optional<T> constant(String name, Class<T> kind, String declaration) {
        return fields().stream()
                .filter(field -> field.getName().equals(name))
                .findFirst()
                .map(field -> {
                    field.setAccessible(true);
                    Object value = Modifier.isStatic(field.getModifiers())
                            ? run(name, "", () -> field.get(null)).result()
                            : null;
                    if (!kind.isInstance(value)) {
                        throw mistake(name, "Write it as: static final " + declaration + ";");
                    }
                    return kind.cast(value);
                });
    }

    /** {@code occasion} ends a sentence, as " on size 5" does. */
    RoundCounter.Counted call(Method method, String occasion, List<?> arguments) {
        method.setAccessible(true);
        return run(method.getName(), occasion, () -> method.invoke(null, arguments.toArray()));
    }

    /** Names the line on which the member is declared, or else that of the class. */
    BadInputException mistake(String member, String problem) {
        return ProblemCompiler.mistake(fileName, lineOf(member), problem);
    }

    private int lineOf(String member) {
        return compiled.lines().getOrDefault(member, compiled.lines().getOrDefault(type.getSimpleName(), 1));
    }

    private RoundCounter.Counted run(String member, String occasion, Callable<@Nullable Object> code) {
        try {
            return RoundCounter.count(code);
        } catch (Exception | Error thrown) {
            Throwable cause = ExceptionUtils.getRootCause(thrown);
            String problem = cause instanceof RoundCounter.Endless
                    ? member + " had not returned after billions of steps" + occasion
                            + ". Look for an endless loop, or use a smaller size."
                    : member + " threw " + cause.toString().replaceFirst("^java\\.lang\\.", "") + occasion + ".";
            throw Stream.of(cause.getStackTrace())
                    .filter(frame -> fileName.equals(frame.getFileName()))
                    .findFirst()
                    .map(frame -> ProblemCompiler.mistake(fileName, frame.getLineNumber(), problem))
                    .orElseGet(() -> mistake(member, problem));
        }
    }
}
