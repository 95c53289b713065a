package gradus.grading.platform;

import static gradus.grading.platform.ArchiveWriter.EXECUTABLE;
import static gradus.grading.platform.ArchiveWriter.PLAIN;
import static gradus.grading.platform.ArchiveWriter.PRIVATE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import gradus.core.BadInputException;
import gradus.core.Words;
import gradus.grading.assignment.Assignment;
import gradus.grading.assignment.Baseline;
import gradus.grading.assignment.RubricItem;
import gradus.grading.batch.Feedback;
import gradus.grading.engine.AssignmentFile;
import gradus.grading.engine.Grade;
import gradus.grading.intake.Starter;
import gradus.platform.FileErrors;
import gradus.platform.OutputFolder;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipArchiveOutputStream;
import org.apache.commons.compress.archivers.zip.ZipFile;
import org.jspecify.annotations.Nullable;

/**
 * Writes what a platform needs in order to grade. Scripts and workflow are fixed text that holds nothing of the
 * instructor's. A package has the solution only if that is a baseline, and the one that students get never has.
 *
 * @param java a Linux runtime to pack, for a platform that can install none
 */
public record Packager(
        Path folder,
        Assignment assignment,
        Path jar,
        @Nullable Path java) {
    private static final String ASSIGNMENT = "assignment/" + AssignmentFile.NAME;
    private static final String DID_NOT_FINISH = "It could not start, or it was killed, perhaps for lack of memory.";

    /** Where the jar has the shipped assignments, with their solutions and hidden shapes, beside some classes. */
    private static final String SHIPPED = "gradus/grading/course/";

    /** What was written, and what the instructor does next. */
    public record Written(List<Path> files, List<String> steps) {}

    public Packager(Path folder, Path jar, @Nullable Path java) {
        this(folder, AssignmentFile.read(folder), jar, java);
    }

    public Written write(Platform platform, Path out) {
        Path starter = folder.resolve("starter").toAbsolutePath().normalize();
        if (platform != Platform.ACTIONS) {
            if (out.toAbsolutePath().normalize().startsWith(starter)) {
                throw new BadInputException("This package has the hidden shapes. Choose an --out outside the starter.");
            }
            assignment.eachPart().forEach(this::requireBaselines);
        } else if (java != null) {
            throw new BadInputException("The workflow installs its own Java. Leave --java out.");
        }
        try {
            return switch (platform) {
                case GRADESCOPE -> gradescope(OutputFolder.openPrivate(out));
                case AUTOLAB -> autolab(OutputFolder.openPrivate(out));
                case ACTIONS -> actions(OutputFolder.open(out));
            };
        } catch (IOException e) {
            throw new BadInputException(
                    "The package cannot be written to " + out + ": " + FileErrors.reason(e) + ".", e);
        }
    }

    private Written gradescope(OutputFolder out) throws IOException {
        Path zip = grader(Platform.GRADESCOPE, "fault.json")
                .resource("setup.sh", EXECUTABLE)
                .resource("run_autograder", EXECUTABLE)
                .writeZip(out, "autograder.zip");
        return new Written(
                List.of(zip),
                List.of(
                        "Upload the zip under Configure Autograder, and set the autograder's points to "
                                + Feedback.points(automaticPoints()) + ".",
                        "In the assignment's settings, choose a container with " + resources()
                                + ". The default container has half a CPU, on which speed points are withheld.",
                        "Gradescope's total leaves withheld points out. To fill them in, export the submissions and run"
                                + " gradus grade on a machine that can judge them."));
    }

    private Written autolab(OutputFolder out) throws IOException {
        out.requireWritable(List.of("autograde.tar", "autograde-Makefile", "Dockerfile"));
        List<Path> files = new ArrayList<>();
        files.add(grader(Platform.AUTOLAB, "fault.txt")
                .resource("run_autolab", EXECUTABLE)
                .writeTar(out, "autograde.tar", "autograder"));
        files.addAll(new ArchiveWriter()
                .resource("autograde-Makefile", PLAIN)
                .resource("Dockerfile", PLAIN)
                .writeFiles(out));
        String problems = assignment.rubric().stream()
                .map(item -> "'" + Words.printable(item.name()) + "' (" + Feedback.points(item.points()) + ")")
                .collect(joining(", "));
        return new Written(
                files,
                List.of(
                        "Upload autograde.tar and autograde-Makefile in the autograder's settings, and name the hand-in"
                                + " handin.zip.",
                        "Add these problems, named exactly so: " + problems + ".",
                        java != null
                                ? "The tar has its own Java. The Dockerfile adds bubblewrap to Tango's image."
                                : "Build Tango's image from the Dockerfile, or package again with --java. Otherwise each"
                                        + " job downloads a JDK, for which Tango's default limit on file size is too low.",
                        "Give a job " + resources() + "."));
    }

    private Written actions(OutputFolder out) throws IOException {
        ArchiveWriter archive = new ArchiveWriter();
        assignment
                .publicFiles()
                .forEach((name, text) -> archive.text(".github/gradus/assignment/" + name, PLAIN, text));
        List<Path> files = archive.resource(".github/workflows/gradus.yml", PLAIN)
                .bytes(".github/gradus/gradus.jar", PLAIN, jarWithoutAssignments())
                .text(".github/gradus/" + ASSIGNMENT, PLAIN, AssignmentFile.publicCopy(folder))
                .writeFiles(out);
        return new Written(
                files,
                List.of(
                        "Copy the .github folder into the repository that students start from, beside pom.xml.",
                        "It has no hidden shapes, and students can edit it. Take its score as feedback, and the marks from"
                                + " gradus grade on their repositories."));
    }

    /** The layout of the self-contained bundle, whose launcher it uses. Its install script supplies the runtime. */
    private ArchiveWriter grader(Platform platform, String faultFile) throws IOException {
        Grade unfinished = Grade.faulty(assignment.rubric(), DID_NOT_FINISH, List.of());
        ArchiveWriter archive = new ArchiveWriter()
                .resource("gradus", EXECUTABLE)
                .resource("jdk", EXECUTABLE)
                .resource("install", EXECUTABLE)
                .bytes("gradus.jar", PLAIN, jarWithoutAssignments())
                .file(ASSIGNMENT, PRIVATE, AssignmentFile.fileIn(folder))
                .text(faultFile, PLAIN, platform.report(assignment.title(), List.of(), unfinished));
        assignment.files().forEach((name, text) -> archive.text("assignment/" + name, PRIVATE, text));
        Starter.of(AssignmentFile.fileIn(folder))
                .files()
                .forEach((name, text) -> archive.bytes("assignment/starter/" + name, PLAIN, text));
        if (java != null) {
            addRuntime(archive, java);
        }
        return archive;
    }

    private void requireBaselines(Assignment part) {
        for (RubricItem item : part.rubric()) {
            if (item instanceof RubricItem.Speed speed
                    && part.problem().baseline(part, speed.baseline()) instanceof Baseline.Absent) {
                throw new BadInputException("The item " + item.name() + " is timed beside the solution, but " + folder
                        + " has no folder solution.");
            }
        }
    }

    private byte[] jarWithoutAssignments() throws IOException {
        var bytes = new ByteArrayOutputStream();
        try (ZipFile whole = ZipFile.builder().setPath(jar).get();
                var copy = new ZipArchiveOutputStream(bytes)) {
            whole.copyRawEntries(
                    copy,
                    entry -> !entry.getName().startsWith(SHIPPED)
                            || entry.getName().endsWith(".class"));
            copy.putArchiveEntry(new ZipArchiveEntry(SHIPPED + "course.toml")); // An empty list of assignments.
            copy.closeArchiveEntry();
        }
        return bytes.toByteArray();
    }

    private double automaticPoints() {
        return assignment.rubric().stream()
                .filter(item -> !(item instanceof RubricItem.Manual))
                .mapToDouble(RubricItem::points)
                .sum();
    }

    private static void addRuntime(ArchiveWriter archive, Path home) throws IOException {
        Path release = home.resolve("release");
        if (!isElf(home.resolve("bin/javac"))
                || !Files.exists(release)
                || !Pattern.compile("JAVA_VERSION=\"(2[5-9]|[3-9]\\d)")
                        .matcher(Files.readString(release, ISO_8859_1))
                        .find()) {
            throw new BadInputException(home + " is not a Java 25 for Linux with its compiler. Give --java an unpacked"
                    + " Linux JDK, or the runtime folder of Gradus's bundle.");
        }
        try (Stream<Path> files = Files.walk(home, FileVisitOption.FOLLOW_LINKS)) {
            for (Path file : files.filter(Files::isRegularFile).sorted().toList()) {
                String name = "runtime/" + home.relativize(file).toString().replace('\\', '/');
                archive.file(name, isElf(file) ? EXECUTABLE : PLAIN, file);
            }
        }
    }

    private static boolean isElf(Path file) throws IOException {
        if (!Files.isRegularFile(file)) {
            return false;
        }
        try (InputStream in = Files.newInputStream(file)) {
            return new String(in.readNBytes(4), ISO_8859_1).equals("\177ELF");
        }
    }

    /** A submission and its baseline run side by side, each in a JVM that needs half a gigabyte beside its heap. */
    private String resources() {
        List<Assignment> parts = assignment.eachPart();
        int cores = parts.stream()
                .mapToInt(part -> Math.max(part.threads(), part.ranks()))
                .max()
                .orElseThrow();
        int heapMb =
                parts.stream().mapToInt(part -> part.limits().memoryMb()).max().orElseThrow();
        int gigabytes = Math.ceilDiv(2 * (heapMb + 512) + 512, 1024);
        return "at least " + Words.count(cores, "CPU") + " and " + gigabytes + " GB"
                + (parts.stream().anyMatch(part -> part.entryFile().endsWith(".cu"))
                        ? " (kernels run on the simulated GPU, and only speed needs a real one)"
                        : "")
                + ", and a timeout of " + Math.max(10, 4 * parts.size()) + " minutes";
    }
}
