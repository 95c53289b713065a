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
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Finds the students in the paths that an instructor names, and reads their sources.
 *
 * @param excluded folders that are nobody's work, though they may lie among it
 * @param notes is told how a path was divided, and what in it was passed over
 */
public record Intake(
        Deliverables main, Starter starter, ExportLayout layout, List<Path> excluded, Consumer<String> notes) {
    /** What lies at the top of one student's project, and never at the top of a class. */
    private static final Set<String> PROJECT = Set.of("src", "pom.xml", "build.gradle", "assignment.toml");

    private static final Set<String> SITES_OWN = Set.of("index.html", Roster.FILE);

    /** The jars in these folders are libraries or a build's output, and not somebody's hand-in. */
    private static final Set<String> BUILD_FOLDERS = Set.of("lib", "libs", "target", "out", "build", "dist", "bin");

    private static final int MAX_WRAPPERS = 4;

    public Intake {
        excluded = excluded.stream().filter(Files::exists).map(Intake::real).toList();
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
            String own = FolderReader.name(real);
            if (layout == ExportLayout.AUTO && Export.recognise(List.of(own)).isPresent()) {
                tagged.computeIfAbsent(Objects.requireNonNull(real.getParent()), _ -> new LinkedHashSet<>())
                        .add(own);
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
            return single(path, student, List.of(Item.unreadable(List.of(name), refusal)));
        }
    }

    private List<Submission> readSome(Path folder, Set<String> names) throws IOException {
        Predicate<Path> isNamed = child -> names.contains(FolderReader.name(child)) || child.endsWith(Roster.FILE);
        List<Item> items = FolderReader.list(folder, isNamed.or(child -> !folder.equals(child.getParent())));
        return divide(folder.toString(), TopEntry.in(items), Export.recognise(List.copyOf(names)));
    }

    /** Looks for a class, also inside a lone folder or archive. Where there is none, all of it is one student's. */
    private List<Submission> read(Path path, String name, List<Item> items, boolean alone) throws IOException {
        boolean auto = layout == ExportLayout.AUTO;
        List<TopEntry> level = TopEntry.in(items);
        String place = path.toString();
        for (int depth = 0; layout != ExportLayout.STUDENT && depth < MAX_WRAPPERS; depth++) {
            if (auto && level.stream().anyMatch(this::marksProject)) {
                break;
            }
            List<TopEntry> work = level.stream().filter(TopEntry::mayBeWork).toList();
            List<String> names = work.stream().map(TopEntry::name).toList();
            boolean listed = Roster.in(level).isPresent() && !work.isEmpty();
            Optional<Site> site =
                    !auto ? Optional.empty() : listed ? Optional.of(Site.GRADESCOPE) : Export.recognise(names);
            if (!auto || site.isPresent() || isClass(path, work)) {
                List<Submission> students = divide(place, level, site);
                notes.accept(path.getFileName() + ": " + Words.count(students.size(), "student")
                        + site.map(known -> ", as " + known.title + " exports them.")
                                .orElse(", named by their folders and files."));
                return students;
            }
            if (work.size() != 1) {
                break;
            }
            level = TopEntry.in(unwrapped(work.getFirst()));
            place += File.separator + names.getFirst();
        }
        List<Item> files =
                items.stream().filter(item -> item.kind() == Item.Kind.FILE).toList();
        if (alone && auto && files.size() > 1 && files.stream().noneMatch(Intake::showsOneStudent)) {
            throw unknownLayout(path, "none of its " + files.size() + " files is a source or an archive");
        }
        return single(path, name, items);
    }

    private static boolean showsOneStudent(Item file) {
        return file.isCode() || file.name().endsWith(".class") || PROJECT.contains(file.name());
    }

    /** Whether at least two entries each look like a whole submission. */
    private boolean isClass(Path path, List<TopEntry> work) {
        if (work.stream().filter(this::isSubmission).skip(1).findAny().isEmpty()) {
            return false;
        }
        // Taken one by one, the files 123_Solution.java and 123_Helper.java would make two students, with no points.
        List<String> loose = work.stream()
                .filter(entry -> entry.isFile(Item::isSource))
                .map(TopEntry::name)
                .toList();
        for (String name : loose) {
            String wanted =
                    main.entries().stream().filter(name::contains).findFirst().orElse(name);
            String prefix = name.substring(0, name.lastIndexOf(wanted));
            for (String other : loose) {
                if (!prefix.isEmpty() && other.startsWith(prefix) && !other.endsWith(wanted)) {
                    throw unknownLayout(
                            path,
                            FileErrors.quote(name) + " and " + FileErrors.quote(other) + " seem to be one student's");
                }
            }
        }
        return true;
    }

    private static BadInputException unknownLayout(Path path, String why) {
        return new BadInputException(
                path + " is not an export that Gradus knows: " + why + ". Put each student's files,"
                        + " under their own names, in a folder named after the student. If all of it is one student's, add"
                        + " --layout student.");
    }

    private List<Item> unwrapped(TopEntry lone) {
        if (!lone.isFile(Item::isArchive)) {
            return lone.isFile(_ -> true) ? List.of() : lone.content();
        }
        try {
            return new TopEntry(lone.name(), Unpacker.entries(lone.items().getFirst(), Allowance.forClass(), main))
                    .content();
        } catch (IOException reportedWhenItIsReadAsOneStudents) {
            return List.of();
        }
    }

    private boolean marksProject(TopEntry entry) {
        return PROJECT.contains(entry.name()) || entry.isFile(main::is);
    }

    private boolean isSubmission(TopEntry entry) {
        return entry.items().stream().anyMatch(item -> {
            boolean built = BUILD_FOLDERS.contains(entry.name()) && item.name().endsWith(".jar");
            boolean near = item.path().size() <= 2 && !built;
            return main.is(item) || (near && (item.isArchive() || PROJECT.contains(item.name()) || declaresMain(item)));
        });
    }

    private boolean declaresMain(Item source) {
        try {
            return source.isSource()
                    && source.size() <= Unpacker.MAX_SOURCE_BYTES
                    && main.mayBe(source.name(), source.bytes().get()).isPresent();
        } catch (IOException reportedWithItsStudent) {
            return true;
        }
    }

    /** The students of a class: those whom the site names, and then one for each other entry. */
    private List<Submission> divide(String place, List<TopEntry> level, Optional<Site> site) throws IOException {
        List<TopEntry> rest = new ArrayList<>(level);
        List<RawSubmission> work = site.isPresent() ? Export.take(site.get(), rest, notes) : new ArrayList<>();
        rest.removeIf(entry -> SITES_OWN.contains(entry.name()));
        for (TopEntry entry : rest) {
            if (entry.mayBeWork()) {
                String name = entry.isFile(_ -> true) ? FileNames.withoutExtension(entry.name()) : entry.name();
                work.add(RawSubmission.named(name, entry.name(), entry.content()));
            } else {
                notes.accept(
                        "Passed over " + FileErrors.quote(entry.name()) + ", which is no folder, archive or source.");
            }
        }
        List<Submission> submissions = work.stream()
                .map(each -> Unpacker.read(each, place + File.separator + each.place(), main, starter))
                .toList();
        return site.equals(Optional.of(Site.MOODLE)) ? Export.withMoodleTeams(submissions) : submissions;
    }

    private List<Submission> single(Path path, String name, List<Item> items) {
        return List.of(Unpacker.read(RawSubmission.named(name, "", items), path.toString(), main, starter));
    }
}
