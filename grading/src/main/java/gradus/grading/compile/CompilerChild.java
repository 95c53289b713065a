package gradus.grading.compile;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.source.util.JavacTask;
import gradus.core.VectorModule;
import gradus.grading.child.ChildLoop;
import gradus.grading.child.ChildLoop.Refusal;
import java.io.IOException;
import java.io.StringWriter;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;

/** Runs javac for each request, which names the sources' folder, the provided classes, the output and the entry's file. */
record CompilerChild(JavaCompiler javac, List<String> options) {
    private static final int SHOWN_ERRORS = 3;

    public static void main(String[] args) throws IOException, InterruptedException {
        JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
        if (javac == null) {
            System.out.println("This Java has no compiler. Run Gradus with a JDK, not a JRE.");
            return;
        }
        // The parent is still reading the assignment, so there is time to load the compiler's classes.
        JavaFileObject sample =
                SimpleJavaFileObject.forSource(URI.create("Sample.java"), "class Sample { Runnable task = () -> {}; }");
        ((JavacTask) javac.getTask(null, null, null, List.of("-proc:none"), null, List.of(sample))).analyze();
        ChildLoop.serve((words, _) -> {
            // No annotation processor, since one would be a student's code running here, outside the sandbox.
            List<String> options = List.of(
                    "-proc:none",
                    "-g",
                    "-nowarn",
                    "--add-modules",
                    VectorModule.NAME,
                    "-cp",
                    words.get(1),
                    "-d",
                    words.get(2));
            try (Stream<Path> paths = Files.walk(Path.of(words.get(0)))) {
                new CompilerChild(javac, options)
                        .compile(paths.filter(Files::isRegularFile).sorted().toList(), words.get(3));
            }
            return "";
        });
    }

    /** A broken file that the entry can do without, such as a JUnit test or an old driver, is left out. */
    private void compile(List<Path> sources, String entryFile) throws IOException {
        List<Diagnostic<? extends JavaFileObject>> first = errors(sources);
        List<Path> kept = new ArrayList<>(sources);
        for (var errors = first; !errors.isEmpty(); errors = errors(kept)) {
            List<Path> broken = errors.stream()
                    .filter(error -> error.getSource() != null)
                    .map(error -> Path.of(error.getSource().toUri()))
                    .toList();
            if (!kept.removeAll(broken) || kept.stream().noneMatch(file -> file.endsWith(entryFile))) {
                throw refusal(first);
            }
        }
    }

    private List<Diagnostic<? extends JavaFileObject>> errors(List<Path> sources) throws IOException {
        DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
        try (StandardJavaFileManager files = javac.getStandardFileManager(diagnostics, Locale.ROOT, UTF_8)) {
            var units = files.getJavaFileObjectsFromPaths(sources);
            boolean compiled = javac.getTask(new StringWriter(), files, diagnostics, options, null, units)
                    .call();
            var errors = diagnostics.getDiagnostics().stream()
                    .filter(diagnostic -> diagnostic.getKind() == Diagnostic.Kind.ERROR)
                    .toList();
            if (!compiled && errors.isEmpty()) {
                throw new Refusal("The compiler gave up on it. It is too large or too deeply nested.");
            }
            return errors;
        }
    }

    private static Refusal refusal(List<Diagnostic<? extends JavaFileObject>> errors) {
        // Where a file is not UTF-8, reading it has left this character.
        boolean misread = errors.stream()
                .anyMatch(error -> error.getCode().endsWith("illegal.char")
                        && error.toString().contains("\uFFFD"));
        StringBuilder lines = new StringBuilder(
                misread
                        ? "It does not compile, since a source file is not saved as UTF-8 but as Windows-1252 or the like. Save it"
                                + " as UTF-8 in your editor, or keep names to the letters a to z."
                        : "It does not compile.");
        for (var error : errors.subList(0, Math.min(errors.size(), SHOWN_ERRORS))) {
            // javac's own words, with the line and a caret, but without the scratch folder.
            lines.append('\n')
                    .append(error.toString()
                            .replaceFirst("^.*?([^/\\\\]+\\.java:\\d+:)", "$1")
                            .replace('\t', ' '));
        }
        if (errors.size() > SHOWN_ERRORS) {
            lines.append("\n... and " + (errors.size() - SHOWN_ERRORS) + " more");
        }
        return new Refusal(lines.toString());
    }
}
