package gradus.grading.batch;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.SYNC;
import static java.nio.file.StandardOpenOption.WRITE;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import gradus.core.BadInputException;
import gradus.grading.intake.Student;
import gradus.platform.AtomicFile;
import gradus.platform.FileErrors;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;

/** The folder of a graded class. One run holds it at a time, and every file in it is replaced whole or not at all. */
public final class Store implements AutoCloseable {
    private static final String GRADES = "grades";
    private static final String FEEDBACK = "feedback";
    private static final Set<String> MAY_BE_NULL = Set.of("graded", "fault", "timing", "mistake", "observation");
    private static final int LONGEST_STEM = 60;
    private static final JsonMapper JSON = JsonMapper.builder()
            .enable(SerializationFeature.INDENT_OUTPUT)
            .enable(DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES)
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();

    private final Path folder;
    private final FileChannel lock;
    private final Map<Student, Entry> entries = new HashMap<>();
    private final Map<Student, String> stems = new HashMap<>();

    private Store(Path folder, FileChannel lock) {
        this.folder = folder;
        this.lock = lock;
    }

    /** Refuses, and changes nothing, if another run has the folder or a stored grade cannot be understood. */
    public static Store open(Path folder, String assignment) {
        if (Files.isRegularFile(folder)) {
            throw new BadInputException(folder + " is a file. Give --out the name of a folder.");
        }
        try {
            Files.createDirectories(folder.resolve(GRADES));
            Files.createDirectories(folder.resolve(FEEDBACK));
            Store store = new Store(folder, FileChannel.open(folder.resolve(".lock"), CREATE, WRITE));
            try {
                store.lock();
                store.load(assignment);
                return store;
            } catch (IOException | RuntimeException e) {
                store.close();
                throw e;
            }
        } catch (IOException e) {
            throw new BadInputException("The folder " + folder + " cannot be used: " + FileErrors.reason(e) + ".", e);
        }
    }

    public Path gradebook() {
        return folder.resolve("gradebook.csv");
    }

    public Path feedbackFolder() {
        return folder.resolve(FEEDBACK);
    }

    public Path feedback(Student student) {
        return feedbackFolder().resolve(stem(student) + ".txt");
    }

    public List<Entry> entries() {
        return List.copyOf(entries.values());
    }

    Optional<Entry> find(Student student) {
        return Optional.ofNullable(entries.get(student));
    }

    void put(Entry entry) {
        AtomicFile.write(
                folder.resolve(GRADES).resolve(stem(entry.student()) + ".json"),
                file -> Files.write(file, JSON.writeValueAsBytes(entry), WRITE, SYNC));
        entries.put(entry.student(), entry);
    }

    @Override
    public void close() {
        try {
            lock.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The system drops the lock when its process ends, so a killed run leaves none behind. */
    private void lock() throws IOException {
        try {
            if (lock.tryLock() != null) {
                return;
            }
        } catch (OverlappingFileLockException heldInThisProcess) {
            // The same refusal.
        }
        throw new BadInputException(
                "Another gradus grade is writing to " + folder + ". Wait for it to end, or choose another --out.");
    }

    private void load(String assignment) throws IOException {
        try (DirectoryStream<Path> files = Files.newDirectoryStream(folder.resolve(GRADES), "[!.]*.json")) {
            for (Path file : files) {
                Entry entry = read(file);
                if (!entry.assignment().equals(assignment)) {
                    throw new BadInputException(folder + " holds the grades of " + FileErrors.quote(entry.assignment())
                            + ". Choose another --out for " + assignment + ".");
                }
                entries.put(entry.student(), entry);
                String other =
                        stems.put(entry.student(), file.getFileName().toString().replaceFirst("\\.json$", ""));
                if (other != null) {
                    throw new BadInputException(
                            file + " and " + other + ".json are grades of the same student. Move one of them away.");
                }
            }
        }
        for (String part : List.of("", GRADES, FEEDBACK)) {
            try (DirectoryStream<Path> leftByAKill = Files.newDirectoryStream(folder.resolve(part), ".gradus-*.tmp")) {
                leftByAKill.forEach(file -> file.toFile().delete());
            }
        }
    }

    private static Entry read(Path file) throws IOException {
        String damaged = file + " is damaged. Restore it, or move it away to have that student graded again.";
        try {
            JsonNode tree = JSON.readTree(Files.readAllBytes(file));
            int format = tree.path("format").asInt();
            if (format > Entry.FORMAT) {
                throw new BadInputException(file + " has format " + format + ", but this Gradus reads " + Entry.FORMAT
                        + ". Use a newer Gradus, or another --out.");
            }
            if (format < 1 || hasStrayNull(tree)) {
                throw new BadInputException(damaged);
            }
            for (JsonNode item : tree.findParents("earned")) { // Release 0.1 stored neither.
                List.of("mistake", "observation").forEach(key -> ((ObjectNode) item).putIfAbsent(key, JSON.nullNode()));
            }
            return JSON.treeToValue(tree, Entry.class);
        } catch (JsonProcessingException e) {
            throw new BadInputException(damaged, e);
        }
    }

    private static boolean hasStrayNull(JsonNode node) {
        return node.isNull()
                || (node.isArray() && node.valueStream().anyMatch(Store::hasStrayNull))
                || node.propertyStream()
                        .filter(field -> !(field.getValue().isNull() && MAY_BE_NULL.contains(field.getKey())))
                        .anyMatch(field -> hasStrayNull(field.getValue()));
    }

    /** Lower-case ASCII, so that the folder can move to any system. A number keeps students apart where that does not. */
    private String stem(Student student) {
        String known = stems.get(student);
        if (known != null) {
            return known;
        }
        String plain = StringUtils.stripAccents(student.label())
                .toLowerCase(Locale.ROOT)
                .replaceAll("[^a-z0-9_]+", "-")
                .replaceAll("^-|-$", "")
                .replaceFirst("^(con|prn|aux|nul|com\\d|lpt\\d|)$", "student$1"); // Windows reserves these.
        String base = StringUtils.left(plain, LONGEST_STEM);
        String stem = base;
        for (int number = 2; stems.containsValue(stem); number++) {
            stem = base + "-" + number;
        }
        stems.put(student, stem);
        return stem;
    }
}
