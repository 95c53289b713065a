package gradus.grading.intake;

import static java.util.Comparator.comparingInt;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import gradus.grading.intake.Site.Tag;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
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

        boolean hasCode() {
            return restored().stream().anyMatch(item -> item.isSource() || item.isArchive());
        }
    }

    private Export() {}

    /** The site whose names at least half of these have. */
    static Optional<Site> recognise(List<String> names) {
        for (Site site : Site.values()) {
            List<Tag> tags =
                    names.stream().flatMap(name -> site.parse(name).stream()).toList();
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

    /** A pile for each student, from the children that have the site's names. */
    static List<RawSubmission> piles(Site site, SortedMap<String, List<Item>> children) throws IOException {
        Map<Student, List<Upload>> uploads = new LinkedHashMap<>();
        children.forEach((name, items) -> site.parse(name)
                .ifPresent(tag -> uploads.computeIfAbsent(tag.student(), _ -> new ArrayList<>())
                        .add(new Upload(name, tag, items))));
        List<Item> metadata = children.get(Roster.FILE);
        Roster roster = site == Site.GRADESCOPE && metadata != null ? Roster.read(metadata.getFirst()) : Roster.NONE;
        // Blackboard puts the assignment's title before the user name, and either may hold underscores.
        int title = StringUtils.getCommonPrefix(
                                uploads.keySet().stream().map(Student::name).toArray(String[]::new))
                        .lastIndexOf('_')
                + 1;
        List<RawSubmission> piles = new ArrayList<>();
        uploads.forEach((tagged, own) -> {
            List<Student> students = switch (site) {
                case GRADESCOPE -> roster.students(tagged.name());
                case BLACKBOARD -> {
                    String user = tagged.name().substring(title);
                    yield List.of(new Student(user, user));
                }
                default -> List.of(tagged);
            };
            students.forEach(student -> piles.add(pile(student, own)));
        });
        return piles;
    }

    /** The last attempt that has any code. Where two of its files have one name, the later upload comes last and wins. */
    private static RawSubmission pile(Student student, List<Upload> uploads) {
        TreeMap<String, List<Upload>> attempts =
                uploads.stream().collect(groupingBy(upload -> upload.tag().attempt(), TreeMap::new, toList()));
        Map.Entry<String, List<Upload>> chosen = attempts.reversed().entrySet().stream()
                .filter(attempt -> attempt.getValue().stream().anyMatch(Upload::hasCode))
                .findFirst()
                .orElse(attempts.lastEntry());
        List<Upload> files = chosen.getValue().stream()
                .sorted(comparingInt((Upload upload) -> upload.tag().upload().length())
                        .thenComparing(upload -> upload.tag().upload()))
                .toList();
        List<String> remarks = new ArrayList<>();
        if (files.stream().anyMatch(upload -> upload.tag().late())) {
            remarks.add("Late.");
        }
        if (attempts.size() > 1) {
            remarks.add("This is the attempt of " + chosen.getKey() + ", of " + attempts.size() + " attempts.");
        }
        return new RawSubmission(
                student,
                files.getLast().name(),
                files.stream().flatMap(upload -> upload.restored().stream()).toList(),
                remarks);
    }
}
