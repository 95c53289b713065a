package gradus.grading.compile;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.Trees;
import gradus.core.BadInputException;
import gradus.core.UnavailableException;
import gradus.grading.sandbox.SubmissionFailure;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;

/** Compiles an instructor's problem file in this process, since the assignment file cannot be read without it. */
public final class ProblemCompiler {
    /**
     * A problem file's classes.
     *
     * @param classes the class files, by binary name
     * @param lines where each member of the main class is declared, by name
     */
    public record Compiled(String mainClass, Map<String, byte[]> classes, Map<String, Integer> lines) {}

    private ProblemCompiler() {}

    /** Leaves the class files in {@code output} too. Every refusal is a {@link #mistake}. */
    public static Compiled compile(String name, String text, Path output) throws IOException {
        JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
        if (javac == null) {
            throw new UnavailableException("This Java has no compiler. Run Gradus with a JDK, not a JRE.");
        }
        String simpleName = name.replaceFirst("\\.java$", "");
        DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
        Map<String, Integer> lines = new HashMap<>();
        try (StandardJavaFileManager files = javac.getStandardFileManager(diagnostics, Locale.ROOT, UTF_8)) {
            Path source = Files.writeString(output.resolveSibling(name), text);
            List<String> options =
                    List.of("-proc:none", "-g", "-parameters", "-cp", output.toString(), "-d", output.toString());
            JavacTask task = (JavacTask) javac.getTask(
                    new StringWriter(), files, diagnostics, options, null, files.getJavaFileObjects(source));
            task.parse().forEach(unit -> noteLines(unit, simpleName, Trees.instance(task), lines));
            task.generate();
        }
        for (Diagnostic<?> found : diagnostics.getDiagnostics()) {
            if (found.getKind() == Diagnostic.Kind.ERROR) {
                throw mistake(
                        name,
                        (int) Math.max(1, found.getLineNumber()),
                        found.getMessage(Locale.ROOT).replace("\n", ";").replaceAll("\\s+", " ") + ".");
            }
        }
        if (!lines.containsKey(simpleName)) {
            throw mistake(name, 1, "It needs a class of its own name, " + simpleName + ".");
        }
        ClassFiles classes = new ClassFiles(output, simpleName, Set.of());
        lines.keySet().stream().filter(member -> !member.equals("main")).forEach(classes::follow);
        requirePlain(name, classes);
        return new Compiled(classes.entry(), classes.bytes(), lines);
    }

    /** Its words say whose mistake it is, since a student may be the one who reads them. */
    public static BadInputException mistake(String file, int line, String problem) {
        return new BadInputException("The staff's " + file + ", line " + line + ": " + problem);
    }

    private static void noteLines(
            CompilationUnitTree unit, String simpleName, Trees trees, Map<String, Integer> lines) {
        BiConsumer<CharSequence, Tree> note = (member, tree) -> lines.putIfAbsent(member.toString(), (int)
                unit.getLineMap().getLineNumber(trees.getSourcePositions().getStartPosition(unit, tree)));
        for (Tree declared : unit.getTypeDecls()) {
            if (declared instanceof ClassTree type && type.getSimpleName().contentEquals(simpleName)) {
                note.accept(simpleName, type);
                for (Tree member : type.getMembers()) {
                    switch (member) {
                        case MethodTree method -> note.accept(method.getName(), method);
                        case VariableTree field -> note.accept(field.getName(), field);
                        default -> {}
                    }
                }
            }
        }
    }

    /**
     * The file runs in the grader's own process, and a student's folder may hold an edited copy. So it gets no more of
     * the JDK than a submission does by default.
     */
    private static void requirePlain(String name, ClassFiles classes) throws IOException {
        try {
            classes.enforce(new ApiPolicy(List.of(), List.of()));
        } catch (SubmissionFailure e) {
            Matcher place = Pattern.compile(":(\\d+): ").matcher(e.details().getFirst());
            throw mistake(
                    name,
                    place.find() ? Integer.parseInt(place.group(1)) : 1,
                    e.reason()
                            .replace(
                                    "this assignment does not allow",
                                    "is more than the plain computation that a problem file may do"));
        }
    }
}
