package gradus.grading.intake;

import static java.util.Comparator.comparingInt;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import gradus.grading.intake.Site.Tag;
import gradus.platform.FileErrors;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Sorts the files of a course site's export by student, and gives them back the names that they had. */
final class Export {
    private record Upload(TopEntry entry, Tag tag) {
        Stream<Item> restored() {
            boolean renamed = entry.isFile(_ -> !tag.file().isEmpty());
            return entry.content().stream().map(item -> renamed ? item.at(List.of(tag.file())) : item);
        }
    }

    private Export() {}

    /** The site whose names at least half of these have. */
    static Optional<Site> recognise(List<String> names) {
        for (Site site : Site.values()) {
            List<Tag> tags = List.copyOf(site.parseAll(names).values());
            if (!tags.isEmpty() && 2 * tags.size() >= names.size() && !sharesUploadIds(tags)) {
                return Optional.of(site);
            }
        }
        return Optional.empty();
    }

    /** hw1_2026_10_ada.zip and hw1_2026_10_bob.zip look like one Canvas user's, but Canvas numbers each upload. */
    private static boolean sharesUploadIds(List<Tag> tags) {
        List<String> ids = tags.stream()
                .filter(tag -> !tag.upload().isEmpty() && FileNames.isArchive(tag.file()))
                .map(tag -> tag.student() + tag.upload())
                .toList();
        return ids.stream().distinct().count() < ids.size();
    }

    /** Each student's work. The entries that have the site's names are taken out of the list. */
    static List<RawSubmission> take(Site site, List<TopEntry> entries, Consumer<String> notes) throws IOException {
        Optional<TopEntry> metadata = Roster.in(entries);
        if (site == Site.GRADESCOPE && metadata.isPresent()) {
            return takeListed(Roster.read(metadata.get().items().getFirst()), entries, notes);
        }
        Map<String, Tag> tags =
                site.parseAll(entries.stream().map(TopEntry::name).toList());
        Map<Student, List<Upload>> uploads = entries.stream()
                .filter(entry -> tags.containsKey(entry.name()))
                .map(entry -> new Upload(entry, Objects.requireNonNull(tags.get(entry.name()))))
                .collect(groupingBy(upload -> upload.tag.student(), LinkedHashMap::new, toList()));
        entries.removeIf(entry -> tags.containsKey(entry.name()));
        // Blackboard puts the assignment's title before the user name, and either may hold underscores.
        int title = prefixLength(uploads.keySet().stream(), '_');
        List<RawSubmission> work = new ArrayList<>();
        uploads.forEach((tagged, own) -> {
            String user = tagged.name().substring(title);
            work.add(latest(site == Site.BLACKBOARD ? new Student(user, user) : tagged, own));
        });
        return work;
    }

    /** Of what all their names begin with, up to and with the last separator. */
    private static int prefixLength(Stream<Student> students, char separator) {
        String shared = StringUtils.getCommonPrefix(students.map(Student::name).toArray(String[]::new));
        return shared.lastIndexOf(separator) + 1;
    }

    /** Gradescope's metadata names the students of each folder, whatever the folders are called. */
    private static List<RawSubmission> takeListed(Roster roster, List<TopEntry> entries, Consumer<String> notes) {
        List<RawSubmission> work = new ArrayList<>();
        for (TopEntry entry : entries) {
            String folder = entry.name();
            List<Student> students = roster.students(folder);
            String team = students.size() > 1 ? folder : "";
            var handIn = new HandIn(Site.GRADESCOPE.title, "", roster.time(folder), false, team);
            students.forEach(each -> work.add(new RawSubmission(each, folder, entry.content(), List.of(), handIn)));
            if (students.isEmpty() && !folder.equals(Roster.FILE)) {
                notes.accept(Roster.FILE + " names no student for " + FileErrors.quote(folder) + ".");
            }
        }
        entries.removeIf(entry -> !roster.students(entry.name()).isEmpty());
        return work;
    }

    /**
     * The latest version of a student's work. An archive stands for a whole hand-in. Loose files add up over the
     * attempts, since some sites make an attempt of each upload; of two files with one name the later is kept.
     */
    private static RawSubmission latest(Student student, List<Upload> uploads) {
        TreeMap<String, List<Upload>> attempts = uploads.stream()
                .sorted(comparingInt((Upload upload) -> upload.tag().upload().length())
                        .thenComparing(upload -> upload.tag().upload()))
                .collect(groupingBy(upload -> upload.tag().attempt(), TreeMap::new, toList()));
        List<Item> items = new ArrayList<>();
        List<Upload> withCode = new ArrayList<>();
        Set<String> names = new HashSet<>();
        boolean whole = false;
        for (List<Upload> attempt : attempts.reversed().values()) {
            List<Item> files = attempt.stream().flatMap(Upload::restored).toList();
            whole |= !withCode.isEmpty() && files.stream().anyMatch(Item::isArchive);
            boolean codeIsWanted = !whole;
            List<Item> missing = files.stream()
                    .filter(item -> (codeIsWanted || !item.isCode()) && !names.contains(item.plainName()))
                    .toList();
            items.addAll(0, missing);
            missing.forEach(item -> names.add(item.plainName()));
            if (missing.stream().anyMatch(Item::isCode)) {
                withCode.add(attempt.getLast());
            }
            whole |= files.stream().anyMatch(Item::isArchive);
        }
        Upload last = withCode.isEmpty() ? attempts.lastEntry().getValue().getLast() : withCode.getFirst();
        boolean late = attempts.getOrDefault(last.tag().attempt(), List.of()).stream()
                .anyMatch(upload -> upload.tag().handIn().late());
        List<String> remarks = new ArrayList<>(late ? List.of("Late.") : List.of());
        if (attempts.size() > 1) {
            remarks.add("This is the attempt of " + last.tag().attempt().replaceFirst("(?<= )0+", "") + ", of "
                    + attempts.size() + " attempts"
                    + (withCode.size() > 1 ? ", with the files that only earlier ones had." : "."));
        }
        HandIn told = last.tag().handIn();
        var handIn = new HandIn(told.site(), told.feedbackName(), told.time(), late, "");
        return new RawSubmission(student, last.entry().name(), items, remarks, handIn);
    }

    /**
     * Before version 4.1, Moodle gave each member of a team a copy of its work, under the name "Team-Member". Such
     * copies get their members' names and their team's.
     */
    static List<Submission> withMoodleTeams(List<Submission> submissions) {
        Function<Submission, String> copy =
                each -> each.content().digest() + each.student().name().replaceFirst("(?s)-.*", "-");
        Map<String, List<Submission>> copies = submissions.stream().collect(groupingBy(copy));
        return submissions.stream()
                .map(each -> {
                    List<Submission> members = Objects.requireNonNull(copies.get(copy.apply(each)));
                    int team = prefixLength(members.stream().map(Submission::student), '-');
                    String name = each.student().name();
                    return members.size() == 1 || team == 0
                            ? each
                            : each.as(
                                    new Student(
                                            name.substring(team), each.student().id()),
                                    each.handIn().withTeam(name.substring(0, team - 1)));
                })
                .toList();
    }
}
