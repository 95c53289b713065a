package gradus.grading.child;

import gradus.grading.child.ChildLoop.Refusal;
import gradus.grading.schedule.ScheduledCalls;
import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Loads a submission's classes so that they see the JDK and the provided classes, and nothing else of Gradus. */
public final class StudentCode extends ClassLoader {
    private static final String NAME = ScheduledCalls.LOADER;
    private static final int MOST_CAUSES = 8;
    private static final int MOST_FRAMES = 4;

    private final Path folder;
    private final List<Class<?>> provided;
    private final UnaryOperator<byte[]> rewriter;

    /** Each class file passes through the rewriter as it is loaded. */
    public StudentCode(Path folder, List<Class<?>> provided, UnaryOperator<byte[]> rewriter) {
        super(NAME, getPlatformClassLoader());
        this.folder = folder;
        this.provided = provided;
        this.rewriter = rewriter;
    }

    /** The static method with exactly this type. The class need not be public. */
    public Optional<MethodHandle> staticMethod(String className, String name, MethodType type) {
        try {
            Method method = loadClass(className).getDeclaredMethod(name, type.parameterArray());
            if (!Modifier.isStatic(method.getModifiers()) || method.getReturnType() != type.returnType()) {
                return Optional.empty();
            }
            method.setAccessible(true);
            return Optional.of(MethodHandles.lookup().unreflect(method));
        } catch (NoSuchMethodException e) {
            return Optional.empty();
        } catch (ReflectiveOperationException e) {
            throw new Refusal("The class " + className + " cannot be loaded.");
        }
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        for (Class<?> shared : provided) {
            if (name.equals(shared.getName()) || name.startsWith(shared.getName() + "$")) {
                return Class.forName(name, false, shared.getClassLoader());
            }
        }
        try {
            byte[] bytes = rewriter.apply(Files.readAllBytes(folder.resolve(name.replace('.', '/') + ".class")));
            return defineClass(name, bytes, 0, bytes.length);
        } catch (IOException e) {
            throw new ClassNotFoundException(name, e);
        }
    }

    /** The deepest cause, and then a line for each of its top frames that is the student's own. */
    public static String describe(Throwable thrown) {
        Throwable root = thrown;
        for (int depth = 0; depth < MOST_CAUSES && root.getCause() != null; depth++) {
            root = root.getCause();
        }
        StringBuilder lines = new StringBuilder(root.toString().replaceAll("\\s+", " "));
        lines.setLength(Math.min(lines.length(), 300));
        Arrays.stream(root.getStackTrace())
                .filter(frame -> NAME.equals(frame.getClassLoaderName()))
                .limit(MOST_FRAMES)
                .forEach(frame -> lines.append(
                        "\nat " + frame.getFileName() + ":" + frame.getLineNumber() + ", in " + frame.getMethodName()));
        return lines.toString();
    }
}
