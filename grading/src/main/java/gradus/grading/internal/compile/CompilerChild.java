package gradus.grading.internal.compile;

import static java.nio.charset.StandardCharsets.UTF_8;

import gradus.core.internal.VectorModule;
import gradus.grading.internal.child.ChildLoop;
import gradus.grading.internal.child.ChildLoop.Refusal;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;

/** Runs javac for each request, which names the folders of the sources, the provided classes and the output. */
final class CompilerChild {
    private static final int SHOWN_ERRORS = 3;

    private CompilerChild() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
        if (javac == null) {
            System.out.println("This Java has no compiler. Run Gradus with a JDK, not a JRE.");
            return;
        }
        ChildLoop.serve((words, _) -> compile(javac, Path.of(words.get(0)), words.get(1), words.get(2)));
    }

    private static String compile(JavaCompiler javac, Path sources, String provided, String output) throws IOException {
        // No annotation processor, since one would be a student's code running here, outside the sandbox.
        List<String> options = List.of(
                "-proc:none", "-g", "-nowarn", "--add-modules", VectorModule.NAME, "-cp", provided, "-d", output);
        DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
        try (Stream<Path> paths = Files.walk(sources);
                StandardJavaFileManager files = javac.getStandardFileManager(diagnostics, Locale.ROOT, UTF_8)) {
            var units = files.getJavaFileObjectsFromPaths(
                    paths.filter(Files::isRegularFile).sorted().toList());
            if (javac.getTask(new StringWriter(), files, diagnostics, options, null, units)
                    .call()) {
                return "";
            }
        }
        var errors = diagnostics.getDiagnostics().stream()
                .filter(diagnostic -> diagnostic.getKind() == Diagnostic.Kind.ERROR)
                .toList();
        if (errors.isEmpty()) {
            throw new Refusal("The compiler gave up on it. It is too large or too deeply nested.");
        }
        StringBuilder lines = new StringBuilder("It does not compile.");
        errors.stream().limit(SHOWN_ERRORS).forEach(error -> {
            // javac's own words, with the line and a caret, but without the scratch folder.
            lines.append('\n')
                    .append(error.toString()
                            .replaceFirst("^.*?([^/\\\\]+\\.java:\\d+:)", "$1")
                            .replace('\t', ' '));
        });
        if (errors.size() > SHOWN_ERRORS) {
            lines.append("\n... and " + (errors.size() - SHOWN_ERRORS) + " more");
        }
        throw new Refusal(lines.toString());
    }
}
