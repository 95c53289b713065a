package gradus.grading.intake;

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
import java.util.function.Consumer;

/** Finds the students in the paths that an instructor names, and reads their sources. */
public final class Intake {
    /** What lies at the top of one student's project, and never at the top of a class. */
    private static final Set<String> PROJECT = Set.of("src", "pom.xml", "build.gradle", "assignment.toml");

    private static final Set<String> SITES_OWN = Set.of("index.html", Roster.FILE);
    private static final int MAX_WRAPPERS = 4;

    private final MainFile main;
    private final Starter starter;
    private final ExportLayout layout;
    private final List<Path> excluded;
    private final Consumer<String> notes;

    /**
     * @param mainFile the name of the source file that the assignment asks for
     * @param excluded folders that are nobody's work, though they may lie among it
     * @param notes hears how a path was divided, and what in it was passed over
     */
    public Intake(String mainFile, Starter starter, ExportLayout layout, List<Path> excluded, Consumer<String> notes) {
        this.main = new MainFile(mainFile);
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
            try {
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
                    submissions.addAll(read(real, name));
                }
            } catch (IOException e) {
                throw FileErrors.unreadable(path, e);
            }
        }
        tagged.forEach((folder, names) -> submissions.addAll(readSome(folder, names)));
        return submissions;
    }

    private static Path real(Path path) {
        try {
            return path.toRealPath();
        } catch (IOException e) {
            throw FileErrors.unreadable(path, e);
        }
    }

    private List<Submission> read(Path path, String name) throws IOException {
        if (Files.isDirectory(path)) {
            return read(path, name, FolderReader.list(path, child -> !excluded.contains(child)));
        }
        FileErrors.requireFile(path);
        String student = FileNames.withoutExtension(name);
        if (!FileNames.isArchive(name)) {
            return single(path, student, List.of(FolderReader.file(path, List.of(name), Files.size(path))));
        }
        try (SeekableByteChannel archive = Files.newByteChannel(path)) {
            Allowance allowance = layout == ExportLayout.STUDENT ? Allowance.forStudent() : Allowance.forClass();
            return read(path, student, Archives.list(name, archive, allowance));
        } catch (Refusal refusal) {
            var content = new Submission.Refused(String.valueOf(refusal.getMessage()));
            return List.of(new Submission(new Student(student, ""), path.toString(), content, List.of()));
        }
    }

    private List<Submission> readSome(Path folder, Set<String> names) {
        try {
            List<Item> items = FolderReader.list(
                    folder,
                    child -> !folder.equals(child.getParent())
                            || names.contains(FolderReader.name(child))
                            || child.endsWith(Roster.FILE));
            return submissions(
                    folder.toString(), piles(RawSubmission.children(items), Export.recognise(List.copyOf(names))));
        } catch (IOException e) {
            throw FileErrors.unreadable(folder, e);
        }
    }

    /** Looks for a class, also inside a lone folder or archive. Where there is none, all of it is one student's. */
    private List<Submission> read(Path path, String name, List<Item> items) throws IOException {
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
            Optional<Site> site = layout == ExportLayout.AUTO ? Export.recognise(names) : Optional.empty();
            if (site.isPresent() || layout == ExportLayout.CLASS || isClass(children)) {
                List<RawSubmission> piles = piles(children, site);
                notes.accept(path.getFileName() + ": " + piles.size() + (piles.size() == 1 ? " student" : " students")
                        + site.map(known -> ", as " + known.title + " exports them.")
                                .orElse(", named by their folders and files."));
                return submissions(place, piles);
            }
            if (names.size() != 1) {
                break;
            }
            level = unwrapped(Objects.requireNonNull(children.get(names.getFirst())));
            place += File.separator + names.getFirst();
        }
        return single(path, name, items);
    }

    private static List<Item> unwrapped(List<Item> child) {
        if (!RawSubmission.isFile(child)) {
            return RawSubmission.content(child);
        }
        try {
            return child.getFirst().isArchive()
                    ? RawSubmission.content(Unpacker.entries(child.getFirst(), Allowance.forClass()))
                    : List.of();
        } catch (IOException reportedWhenItIsReadAsOneStudents) {
            return List.of();
        }
    }

    private static boolean mayBeWork(List<Item> child) {
        Item first = child.getFirst();
        return !first.path().getFirst().equals("..")
                && (!RawSubmission.isFile(child) || first.isSource() || first.isArchive());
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
            boolean near = item.path().size() <= 2;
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
            return main.mayBe(source.name(), source.bytes().read());
        } catch (IOException reportedWithItsStudent) {
            return true;
        }
    }

    private List<RawSubmission> piles(SortedMap<String, List<Item>> children, Optional<Site> site) throws IOException {
        List<RawSubmission> piles = new ArrayList<>(site.isPresent() ? Export.piles(site.get(), children) : List.of());
        children.forEach((name, child) -> {
            if (SITES_OWN.contains(name)
                    || site.flatMap(known -> known.parse(name)).isPresent()) {
                return;
            }
            if (mayBeWork(child)) {
                piles.add(RawSubmission.named(name, child));
            } else {
                notes.accept("Passed over " + FileErrors.quote(name) + ", which is no folder, archive or source.");
            }
        });
        return piles;
    }

    private List<Submission> submissions(String place, List<RawSubmission> piles) {
        return piles.stream()
                .map(pile -> Unpacker.read(pile, place + File.separator + pile.place(), main, starter))
                .toList();
    }

    private List<Submission> single(Path path, String name, List<Item> items) {
        return List.of(Unpacker.read(
                new RawSubmission(new Student(name, ""), "", items, List.of()), path.toString(), main, starter));
    }
}
