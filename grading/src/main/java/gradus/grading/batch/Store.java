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
import gradus.grading.intake.HandIn;
import gradus.grading.intake.Student;
import gradus.grading.intake.Submission;
import gradus.platform.FileErrors;
import gradus.platform.OutputFolder;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.apache.commons.lang3.StringUtils;

/** The folder of a graded class, with each student's record, sources and written answers. One run holds it at a time. */
public final class Store implements AutoCloseable {
    public static final String SOURCES = "sources/";
    public static final String ANSWERS = "answers/";

    private static final String GRADES = "grades/";
    private static final Set<String> MAY_BE_NULL = Set.of("graded", "fault", "timing", "mistake", "observation");
    private static final int LONGEST_STEM = 60;
    private static final JsonMapper JSON = JsonMapper.builder()
            .enable(SerializationFeature.INDENT_OUTPUT)
            .enable(DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES)
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();

    private final Path folder;
    private final OutputFolder files;
    private final FileChannel lock;
    private final Map<Student, Entry> entries = new HashMap<>();
    private final Map<Student, String> stems = new HashMap<>();

    private Store(Path folder) throws IOException {
        this.folder = folder;
        files = OutputFolder.openPrivate(folder);
        lock = FileChannel.open(folder.resolve(".lock"), CREATE, WRITE);
    }

    /** Refuses, and changes nothing, if another run has the folder or a stored grade cannot be understood. */
    public static Store open(Path folder, String assignment) {
        try {
            Store store = new Store(folder);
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

    public OutputFolder files() {
        return files;
    }

    public List<Entry> entries() {
        return List.copyOf(entries.values());
    }

    public Optional<Entry> find(Student student) {
        return Optional.ofNullable(entries.get(student));
    }

    public void put(Entry entry) {
        files.write(recordName(entry.student()), file -> Files.write(file, JSON.writeValueAsBytes(entry), WRITE, SYNC));
        entries.put(entry.student(), entry);
    }

    public String recordName(Student student) {
        return GRADES + key(student) + ".json";
    }

    /** Keeps a submission's sources and written answers, in place of the student's earlier ones. True if any differ. */
    boolean keep(Submission submission) {
        Map<String, byte[]> sources = submission.content() instanceof Submission.Sources(var found) ? found : Map.of();
        boolean newSources = replace(SOURCES + key(submission.student()) + "/", sources);
        return replace(ANSWERS + key(submission.student()) + "/", submission.answers()) || newSources;
    }

    /**
     * Makes a subfolder hold these files. A file that the staff have written in stays as it is, and ours goes beside it.
     * True if any differ.
     */
    public boolean replace(String subfolder, Map<String, byte[]> contents) {
        SortedMap<String, byte[]> earlier = read(subfolder);
        SortedMap<String, byte[]> wanted = new TreeMap<>();
        Set<String> onlyMoved = new HashSet<>();
        contents.forEach((name, content) -> {
            boolean edited = !Arrays.equals(earlier.get(name), content) && files.isForeign(subfolder + name);
            wanted.put(edited ? name + ".new" : name, content);
            if (edited && !earlier.containsKey(name + ".new") && files.wrote(subfolder + name, content)) {
                onlyMoved.add(name + ".new");
            }
        });
        earlier.keySet().stream()
                .filter(name -> !wanted.containsKey(name))
                .forEach(name -> files.deleteIfOwn(subfolder + name));
        List<String> changed = wanted.keySet().stream()
                .filter(name -> !Arrays.equals(earlier.get(name), wanted.get(name)))
                .toList();
        for (String name : changed) {
            files.write(subfolder + name, file -> Files.write(file, wanted.get(name)));
        }
        return !earlier.isEmpty() && !onlyMoved.containsAll(changed);
    }

    /** The files below a subfolder, by their paths in it. */
    public SortedMap<String, byte[]> read(String subfolder) {
        Path top = files.resolve(subfolder);
        SortedMap<String, byte[]> contents = new TreeMap<>();
        try (Stream<Path> paths = Files.isDirectory(top) ? Files.walk(top) : Stream.of()) {
            for (Path file : paths.filter(Files::isRegularFile).toList()) {
                contents.put(top.relativize(file).toString().replace('\\', '/'), Files.readAllBytes(file));
            }
        } catch (IOException e) {
            throw FileErrors.unreadable(top, e);
        }
        return contents;
    }

    @Override
    public void close() {
        Uncheck.run(lock::close);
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
        if (!Files.exists(folder.resolve(GRADES))) {
            return;
        }
        try (DirectoryStream<Path> records = Files.newDirectoryStream(folder.resolve(GRADES), "[!.]*.json")) {
            for (Path file : records) {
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
        try (DirectoryStream<Path> leftByAKill = Files.newDirectoryStream(folder.resolve(GRADES), ".gradus-*.tmp")) {
            leftByAKill.forEach(file -> file.toFile().delete());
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
            if (format == 1) {
                addKeysOfFormat2((ObjectNode) tree);
            }
            return JSON.treeToValue(tree, Entry.class);
        } catch (JsonProcessingException e) {
            throw new BadInputException(damaged, e);
        }
    }

    private static void addKeysOfFormat2(ObjectNode entry) {
        boolean late = entry.at("/graded/remarks/0").asText().equals("Late.");
        entry.put("format", Entry.FORMAT).set("handIn", JSON.valueToTree(new HandIn("", "", "", late, "")));
        if (entry.path("graded") instanceof ObjectNode graded) {
            graded.put("runDigest", "");
        }
        for (JsonNode item : entry.findParents("earned")) {
            ((ObjectNode) item).putNull("mistake").putNull("observation");
        }
    }

    private static boolean hasStrayNull(JsonNode node) {
        return node.isNull()
                || (node.isArray() && node.valueStream().anyMatch(Store::hasStrayNull))
                || node.propertyStream()
                        .filter(field -> !(field.getValue().isNull() && MAY_BE_NULL.contains(field.getKey())))
                        .anyMatch(field -> hasStrayNull(field.getValue()));
    }

    /** A student's name in files. It is lower-case ASCII, so that the folder can move to any system. A number keeps students apart where that does not. */
    public String key(Student student) {
        return stems.computeIfAbsent(student, this::unusedStem);
    }

    private String unusedStem(Student student) {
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
        return stem;
    }
}
