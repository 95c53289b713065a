package gradus.grading.compile;

import static java.util.stream.Collectors.joining;

import gradus.grading.instrument.JdkPatch;
import gradus.grading.sandbox.Child;
import gradus.grading.sandbox.Launch;
import gradus.grading.sandbox.Sandbox;
import gradus.grading.sandbox.SandboxLimits;
import gradus.grading.sandbox.SubmissionFailure;
import gradus.grading.sandbox.SubmissionFailure.Cause;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;

/**
 * One warm compiler for all submissions. It is a process of its own because a few lines of Java can keep javac busy
 * for ever, and a thread cannot be killed.
 */
public final class Javac implements AutoCloseable {
    private static final Duration LIMIT = Duration.ofSeconds(30);
    private static final SandboxLimits LIMITS = new SandboxLimits(LIMIT, LIMIT, LIMIT, 512, 1024, 1024);

    /**
     * A short run never earns C2's work back. Only the JDK and Gradus run here, so no class needs verifying, which took a
     * third of a first compilation. The JVM's own threads must not grow with the host, which may limit them.
     */
    private static final List<String> FLAGS = List.of(
            "-XX:TieredStopAtLevel=1",
            "-XX:+UnlockDiagnosticVMOptions",
            "-XX:-BytecodeVerificationRemote",
            "-Xmn96m",
            "-Xss16m",
            "-XX:ActiveProcessorCount=2");

    /**
     * A submission's compiled classes, which keep to the allowed APIs.
     *
     * @param entry the binary name of the entry class
     * @param uses the members of the JDK that the entry can reach
     */
    public record Classes(Path folder, String entry, Set<String> uses) {}

    /** What the sources may call: the JDK as far as the policy says, some classes of Gradus, and libraries. */
    public record Allowed(ApiPolicy policy, List<Class<?>> provided, List<Path> jars) {}

    private final Sandbox sandbox;
    private Child compiler;

    /** The compiler starts at once, beside whatever the caller does next. */
    public Javac(Sandbox sandbox) {
        this.sandbox = sandbox;
        this.compiler = start(sandbox);
    }

    /** Works within {@code folder}, and throws {@link SubmissionFailure} for sources that it refuses. */
    public synchronized Classes compile(
            Map<String, String> sources, String entry, String method, Allowed allowed, Path folder) {
        return Uncheck.get(() -> {
            Path sourceFolder = folder.resolve("java"), provided = folder.resolve("provided");
            Path output = Files.createDirectory(folder.resolve("classes"));
            int count = 0;
            for (var source : sources.entrySet()) {
                String name = source.getKey().substring(source.getKey().lastIndexOf('/') + 1);
                if (name.endsWith(".java")
                        && allowed.provided.stream().noneMatch(type -> name.equals(type.getSimpleName() + ".java"))) {
                    Path own = Files.createDirectories(sourceFolder.resolve("f" + count++));
                    Files.writeString(own.resolve(name), source.getValue());
                }
            }
            if (count == 0) {
                throw new SubmissionFailure(Cause.REFUSED, "The submission has no class " + entry + ".");
            }
            Set<String> providedNames = JdkPatch.copyClasses(allowed.provided, provided);
            String classPath = Stream.concat(Stream.of(provided), allowed.jars.stream())
                    .map(Path::toString)
                    .collect(joining(File.pathSeparator));
            String entryFile = entry.substring(entry.lastIndexOf('.') + 1) + ".java";
            run(sourceFolder.toString(), classPath, output.toString(), entryFile);

            ClassFiles classes = new ClassFiles(output, entry, providedNames);
            classes.follow(method);
            classes.enforce(allowed.policy);
            return new Classes(output, classes.entry(), classes.uses());
        });
    }

    @Override
    public void close() {
        compiler.close();
    }

    private void run(String... request) {
        if (!compiler.isAlive()) {
            compiler.close();
            compiler = start(sandbox);
        }
        compiler.setTimeLeft(LIMIT);
        try {
            compiler.call(request);
        } catch (SubmissionFailure e) {
            if (e.how() == Cause.REFUSED) {
                throw e;
            }
            throw new SubmissionFailure(Cause.REFUSED, "The compiler gave up on it. " + e.reason());
        }
    }

    private static Child start(Sandbox sandbox) {
        return sandbox.startTrusted(Launch.of(CompilerChild.class), LIMITS, FLAGS);
    }
}
