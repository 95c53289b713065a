package gradus.grading.course;

import static java.nio.charset.StandardCharsets.UTF_8;

import gradus.core.Words;
import gradus.grading.engine.AssignmentFile;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The shipped assignments, in teaching order. Each is a folder of resources, and borrows files that exist once. */
public enum Lesson {
    MATMUL_BLOCKING("Loop order, cache lines and blocks", "Matmul.java", "shared/Main.java shared/Example.java") {
        @Override
        String onlyInSolution() {
            return "shared/TwoSmallest.java";
        }
    },
    MATMUL_VECTOR(
            "A tile of C in vector registers",
            "Matmul.java",
            "shared/Main.java shared/Example.java shared/TwoSmallest.java") {
        @Override
        String onlyInSolution() {
            return "shared/Block.java shared/Kernel.java";
        }
    },
    MATMUL_THREADS(
            "Threads, races and a lock-free minimum",
            "Matmul.java SharedMinima.java",
            "shared/Main.java shared/Example.java shared/TwoSmallest.java shared/Block.java shared/Kernel.java"),
    MATMUL_FORKJOIN(
            "Recursive tasks, work stealing and a reduction",
            "Matmul.java",
            "shared/Main.java shared/Example.java shared/TwoSmallest.java shared/Block.java shared/Kernel.java"),
    MATMUL_CUDA(
            "A kernel with shared memory and register tiles",
            "matmul.cu",
            "matmul-cuda/main.cu /gradus/cuda/product.cuh /gradus/cuda/search.cuh"),
    MATMUL_MPI(
            "Messages round a ring of ranks, without deadlock",
            "Matmul.java",
            "matmul-mpi/Main.java shared/Example.java shared/TwoSmallest.java shared/Block.java shared/Kernel.java"
                    + " /gradus/course/Communicator.java /gradus/course/World.java /gradus/course/Ranks.java"),
    EP_RING(
            "Dispatch and combine through bounded rings",
            "RingExchange.java Channel.java",
            "ep-ring/Main.java /gradus/course/Exchange.java /gradus/course/SharedMemory.java"
                    + " /gradus/course/Node.java /gradus/course/Ring.java /gradus/course/Ranks.java");

    private static final String ROOT = "/gradus/grading/course/";
    private static final Pattern INCLUDE = Pattern.compile("<!-- include (\\S+) -->\n");

    private final String teaches;
    private final String written;
    private final String given;

    /**
     * @param written the files that a student writes, of which the starter and the solution each have a version
     * @param given the resources that both have
     */
    Lesson(String teaches, String written, String given) {
        this.teaches = teaches;
        this.written = written;
        this.given = given;
    }

    public static Lesson named(String name) {
        return Words.parse(Lesson.class, "assignment", name);
    }

    public String id() {
        return Words.of(this);
    }

    public String teaches() {
        return teaches;
    }

    public String assignmentText() {
        return resource(id() + "/" + AssignmentFile.NAME);
    }

    /** The text of every file of a new assignment, by its path. */
    public Map<String, String> files() {
        Map<String, String> files = new TreeMap<>(Map.of(AssignmentFile.NAME, assignmentText()));
        for (String project : new String[] {CourseFolder.STARTER, CourseFolder.SOLUTION}) {
            files.put(project + "/pom.xml", resource("shared/pom.xml"));
            files.put(project + "/.gitignore", resource("shared/gitignore"));
            addSources(files, project, "", given);
            addSources(files, project, id() + "/" + project + "/", written);
        }
        addSources(files, CourseFolder.SOLUTION, "", onlyInSolution());
        files.put(CourseFolder.STARTER + "/README.md", handout());
        files.putAll(CourseFolder.derivedFiles(AssignmentFile.publicCopy(id(), assignmentText())));
        return files;
    }

    /** What later assignments give, but this one asks for. */
    String onlyInSolution() {
        return "";
    }

    private String handout() {
        return INCLUDE.matcher(resource(id() + "/handout.md"))
                .replaceAll(match -> Matcher.quoteReplacement(resource("shared/" + match.group(1))));
    }

    private static void addSources(Map<String, String> files, String project, String prefix, String names) {
        Pattern.compile("\\S+").matcher(names).results().forEach(match -> {
            String path = prefix + match.group();
            String name = path.substring(path.lastIndexOf('/') + 1);
            String folder = !name.endsWith(".java")
                    ? "cuda"
                    : path.startsWith("/gradus/course/") ? "java/gradus/course" : "java/assignment";
            files.put(project + "/src/main/" + folder + "/" + name, resource(path));
        });
    }

    private static String resource(String path) {
        try (InputStream in = Lesson.class.getResourceAsStream(path.startsWith("/") ? path : ROOT + path)) {
            return new String(Objects.requireNonNull(in, path).readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
