package gradus.grading.intake;

import gradus.core.BadInputException;
import gradus.core.Words;
import gradus.platform.FileErrors;
import java.io.File;
import java.io.IOException;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;

/** Finds the students in the paths that an instructor names, and reads their sources. */
public final class Intake {
    /** What lies at the top of one student's project, and never at the top of a class. */
    private static final Set<String> PROJECT = Set.of("src", "pom.xml", "build.gradle", "assignment.toml");

    private static final Set<String> SITES_OWN = Set.of("index.html", Roster.FILE);

    /** The jars in these folders are libraries or a build's output, and not somebody's hand-in. */
    private static final Set<String> BUILD_FOLDERS = Set.of("lib", "libs", "target", "out", "build", "dist", "bin");

    private static final int MAX_WRAPPERS = 4;

    private final Deliverables main;
    private final Starter starter;
    private final ExportLayout layout;
    private final List<Path> excluded;
    private final Consumer<String> notes;

    /**
     * @param excluded folders that are nobody's work, though they may lie among it
     * @param notes is told how a path was divided, and what in it was passed over
     */
    public Intake(
            Deliverables main, Starter starter, ExportLayout layout, List<Path> excluded, Consumer<String> notes) {
        this.main = main;
        this.starter = starter;
        this.layout = layout;
        this.excluded =
                excluded.stream().filter(Files::exists).map(Intake::real).toList();
        this.notes = notes;
    }

    public List<Submission> read(List<Path> paths) {
        List<Submission> submissions = new ArrayList<>();
        // A shell's * spreads one student's files of an unpacked export over several arguments.
        Map<Path, Set<String>> tagged = new LinkedHashMap<>();
        Set<Path> seen = new LinkedHashSet<>();
        for (Path path : paths) {
            Path real = real(path);
            // A link that is named here is the instructor's own, and its name the student's.
            String name = FolderReader.name(Files.isSymbolicLink(path) ? path : real);
            if (!seen.add(real) || SITES_OWN.contains(name) || name.equals("__MACOSX")) {
                continue;
            }
            if (layout == ExportLayout.AUTO
                    && Export.recognise(List.of(FolderReader.name(real))).isPresent()) {
                tagged.computeIfAbsent(Objects.requireNonNull(real.getParent()), _ -> new LinkedHashSet<>())
                        .add(FolderReader.name(real));
            } else {
                submissions.addAll(FileErrors.reading(path, () -> read(real, name, paths.size() == 1)));
            }
        }
        tagged.forEach(
                (folder, names) -> submissions.addAll(FileErrors.reading(folder, () -> readSome(folder, names))));
        return submissions;
    }

    private static Path real(Path path) {
        return FileErrors.reading(path, path::toRealPath);
    }

    private List<Submission> read(Path path, String name, boolean alone) throws IOException {
        if (Files.isDirectory(path)) {
            return read(path, name, FolderReader.list(path, child -> !excluded.contains(child)), alone);
        }
        FileErrors.requireFile(path);
        String student = FileNames.withoutExtension(name);
        if (!FileNames.isArchive(name)) {
            return single(path, student, List.of(FolderReader.file(path, List.of(name), Files.size(path))));
        }
        try (SeekableByteChannel archive = Files.newByteChannel(path)) {
            Allowance allowance = layout == ExportLayout.STUDENT ? Allowance.forStudent() : Allowance.forClass();
            return read(path, student, Archives.list(name, archive, allowance, main), alone);
        } catch (Refusal refusal) {
            var content = new Submission.Refused(String.valueOf(refusal.getMessage()));
            return List.of(new Submission(
                    new Student(student, ""), path.toString(), content, new TreeMap<>(), List.of(), HandIn.UNKNOWN));
        }
    }

    private List<Submission> readSome(Path folder, Set<String> names) throws IOException {
        List<Item> items = FolderReader.list(
                folder,
                child -> !folder.equals(child.getParent())
                        || names.contains(FolderReader.name(child))
                        || child.endsWith(Roster.FILE));
        return divide(folder.toString(), RawSubmission.children(items), Export.recognise(List.copyOf(names)));
    }

    /** Looks for a class, also inside a lone folder or archive. Where there is none, all of it is one student's. */
    private List<Submission> read(Path path, String name, List<Item> items, boolean alone) throws IOException {
        List<Item> level = items;
        String place = path.toString();
        for (int depth = 0; layout != ExportLayout.STUDENT && depth < MAX_WRAPPERS; depth++) {
            SortedMap<String, List<Item>> children = RawSubmission.children(level);
            if (layout == ExportLayout.AUTO && children.values().stream().anyMatch(this::marksProject)) {
                break;
            }
            List<String> names = children.keySet().stream()
                    .filter(child -> mayBeWork(Objects.requireNonNull(children.get(child))))
                    .toList();
            Optional<Site> site = layout != ExportLayout.AUTO
                    ? Optional.empty()
                    : children.containsKey(Roster.FILE) && !names.isEmpty()
                            ? Optional.of(Site.GRADESCOPE)
                            : Export.recognise(names);
            if (site.isPresent() || layout == ExportLayout.CLASS || isClass(children)) {
                if (site.isEmpty() && layout == ExportLayout.AUTO) {
                    requireOneFileEach(path, children);
                }
                List<Submission> students = divide(place, children, site);
                notes.accept(path.getFileName() + ": " + Words.count(students.size(), "student")
                        + site.map(known -> ", as " + known.title + " exports them.")
                                .orElse(", named by their folders and files."));
                return students;
            }
            if (names.size() != 1) {
                break;
            }
            level = unwrapped(Objects.requireNonNull(children.get(names.getFirst())));
            place += File.separator + names.getFirst();
        }
        List<Item> files =
                items.stream().filter(item -> item.kind() == Item.Kind.FILE).toList();
        if (alone
                && layout == ExportLayout.AUTO
                && files.size() > 1
                && files.stream().noneMatch(Intake::showsOneStudent)) {
            throw unknownLayout(path, "none of its " + files.size() + " files is a source or an archive");
        }
        return single(path, name, items);
    }

    private static boolean showsOneStudent(Item file) {
        return file.isCode() || file.name().endsWith(".class") || PROJECT.contains(file.name());
    }

    /** Taken one by one, the files 123_Solution.java and 123_Helper.java would make two students, both with no points. */
    private void requireOneFileEach(Path path, SortedMap<String, List<Item>> children) {
        List<Item> loose = children.values().stream()
                .filter(child -> RawSubmission.isFile(child) && child.getFirst().isSource())
                .map(List::getFirst)
                .toList();
        for (Item entry : loose) {
            String wanted = main.entries().stream()
                    .filter(entry.name()::contains)
                    .findFirst()
                    .orElse(entry.name());
            String prefix = entry.name().substring(0, entry.name().lastIndexOf(wanted));
            for (Item other : prefix.isEmpty() ? List.<Item>of() : loose) {
                if (other.name().startsWith(prefix) && !other.name().endsWith(wanted)) {
                    throw unknownLayout(
                            path,
                            FileErrors.quote(entry.name()) + " and " + FileErrors.quote(other.name())
                                    + " seem to be one student's");
                }
            }
        }
    }

    private static BadInputException unknownLayout(Path path, String why) {
        return new BadInputException(
                path + " is not an export that Gradus knows: " + why + ". Put each student's files,"
                        + " under their own names, in a folder named after the student. If all of it is one student's, add"
                        + " --layout student.");
    }

    private List<Item> unwrapped(List<Item> child) {
        if (!RawSubmission.isFile(child)) {
            return RawSubmission.content(child);
        }
        try {
            return child.getFirst().isArchive()
                    ? RawSubmission.content(Unpacker.entries(child.getFirst(), Allowance.forClass(), main))
                    : List.of();
        } catch (IOException reportedWhenItIsReadAsOneStudents) {
            return List.of();
        }
    }

    private static boolean mayBeWork(List<Item> child) {
        Item first = child.getFirst();
        return !first.path().getFirst().equals("..") && (!RawSubmission.isFile(child) || first.isCode());
    }

    private boolean marksProject(List<Item> child) {
        return PROJECT.contains(child.getFirst().path().getFirst())
                || (RawSubmission.isFile(child) && main.is(child.getFirst()));
    }

    /** At least two children each look like a whole submission. */
    private boolean isClass(SortedMap<String, List<Item>> children) {
        return children.values().stream()
                        .filter(child -> mayBeWork(child) && isSubmission(child))
                        .limit(2)
                        .count()
                == 2;
    }

    private boolean isSubmission(List<Item> child) {
        for (Item item : child) {
            boolean near = item.path().size() <= 2
                    && !(BUILD_FOLDERS.contains(item.path().getFirst())
                            && item.name().endsWith(".jar"));
            if (main.is(item) || (near && (item.isArchive() || PROJECT.contains(item.name())))) {
                return true;
            }
            if (near && item.isSource() && item.size() <= Unpacker.MAX_SOURCE_BYTES && declaresMain(item)) {
                return true;
            }
        }
        return false;
    }

    private boolean declaresMain(Item source) {
        try {
            return main.mayBe(source.name(), source.bytes().read()).isPresent();
        } catch (IOException reportedWithItsStudent) {
            return true;
        }
    }

    /** The students of a class: those whom the site names, and then one for each other child. */
    private List<Submission> divide(String place, SortedMap<String, List<Item>> children, Optional<Site> site)
            throws IOException {
        List<RawSubmission> work =
                new ArrayList<>(site.isPresent() ? Export.take(site.get(), children, notes) : List.of());
        children.keySet().removeAll(SITES_OWN);
        children.forEach((name, child) -> {
            if (mayBeWork(child)) {
                work.add(RawSubmission.named(name, child));
            } else {
                notes.accept("Passed over " + FileErrors.quote(name) + ", which is no folder, archive or source.");
            }
        });
        List<Submission> submissions = work.stream()
                .map(each -> Unpacker.read(each, place + File.separator + each.place(), main, starter))
                .toList();
        return site.equals(Optional.of(Site.MOODLE)) ? Export.withMoodleTeams(submissions) : submissions;
    }

    private List<Submission> single(Path path, String name, List<Item> items) {
        return List.of(Unpacker.read(
                new RawSubmission(new Student(name, ""), "", items, List.of(), HandIn.UNKNOWN),
                path.toString(),
                main,
                starter));
    }
}
