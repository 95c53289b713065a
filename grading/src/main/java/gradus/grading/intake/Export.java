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
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.commons.lang3.StringUtils;

/** Sorts the files of a course site's export by student, and gives them back the names that they had. */
final class Export {
    private record Upload(String name, Tag tag, List<Item> items) {
        List<Item> restored() {
            return RawSubmission.isFile(items) && !tag.file().isEmpty()
                    ? items.stream()
                            .map(item -> new Item(List.of(tag.file()), item.kind(), item.size(), item.bytes()))
                            .toList()
                    : RawSubmission.content(items);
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

    /** Each student's work. The children that have the site's names are taken out of the map. */
    static List<RawSubmission> take(Site site, SortedMap<String, List<Item>> children, Consumer<String> notes)
            throws IOException {
        List<Item> metadata = children.get(Roster.FILE);
        if (site == Site.GRADESCOPE && metadata != null) {
            return takeListed(Roster.read(metadata.getFirst()), children, notes);
        }
        Map<Student, List<Upload>> uploads = new LinkedHashMap<>();
        site.parseAll(List.copyOf(children.keySet()))
                .forEach((name, tag) -> uploads.computeIfAbsent(tag.student(), _ -> new ArrayList<>())
                        .add(new Upload(name, tag, Objects.requireNonNull(children.remove(name)))));
        // Blackboard puts the assignment's title before the user name, and either may hold underscores.
        int title = StringUtils.getCommonPrefix(
                                uploads.keySet().stream().map(Student::name).toArray(String[]::new))
                        .lastIndexOf('_')
                + 1;
        List<RawSubmission> work = new ArrayList<>();
        uploads.forEach((tagged, own) -> {
            String user = tagged.name().substring(title);
            work.add(latest(site == Site.BLACKBOARD ? new Student(user, user) : tagged, own));
        });
        return work;
    }

    /** Gradescope's metadata names the students of each folder, whatever the folders are called. */
    private static List<RawSubmission> takeListed(
            Roster roster, SortedMap<String, List<Item>> children, Consumer<String> notes) {
        List<RawSubmission> work = new ArrayList<>();
        for (String folder : List.copyOf(children.keySet())) {
            List<Student> students = roster.students(folder);
            if (!students.isEmpty()) {
                List<Item> items = RawSubmission.content(Objects.requireNonNull(children.remove(folder)));
                var handIn = new HandIn(
                        Site.GRADESCOPE.title, "", roster.time(folder), false, students.size() > 1 ? folder : "");
                students.forEach(student -> work.add(new RawSubmission(student, folder, items, List.of(), handIn)));
            } else if (!folder.equals(Roster.FILE)) {
                notes.accept(Roster.FILE + " names no student for " + FileErrors.quote(folder) + ".");
            }
        }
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
            List<Item> files = attempt.stream()
                    .flatMap(upload -> upload.restored().stream())
                    .toList();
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
        return new RawSubmission(
                student,
                last.name(),
                items,
                remarks,
                new HandIn(told.site(), told.feedbackName(), told.time(), late, ""));
    }

    /**
     * Before version 4.1, Moodle gave each member of a team a copy of its work, under the name "Team-Member". Such
     * copies get their members' names and their team's.
     */
    static List<Submission> withMoodleTeams(List<Submission> submissions) {
        Map<String, List<Submission>> copies = submissions.stream()
                .filter(each -> each.student().name().contains("-"))
                .collect(groupingBy(each -> each.content().digest()
                        + StringUtils.substringBefore(each.student().name(), '-')));
        Map<Submission, Submission> renamed = new LinkedHashMap<>();
        for (List<Submission> members : copies.values()) {
            String shared = StringUtils.getCommonPrefix(
                    members.stream().map(each -> each.student().name()).toArray(String[]::new));
            int end = shared.lastIndexOf('-');
            for (Submission each : members.size() > 1 ? members : List.<Submission>of()) {
                var member = new Student(
                        each.student().name().substring(end + 1), each.student().id());
                renamed.put(each, each.as(member, each.handIn().withTeam(shared.substring(0, end))));
            }
        }
        return submissions.stream()
                .map(each -> renamed.getOrDefault(each, each))
                .toList();
    }
}
