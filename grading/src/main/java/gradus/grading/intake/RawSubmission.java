package gradus.grading.intake;

import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/** One student's items, still unread. {@code place} is where they lie in the listing that they came from. */
record RawSubmission(Student student, String place, List<Item> items, List<String> remarks, HandIn handIn) {

    /** The items by their first name: what lies directly in the listing, each with all that is below it. */
    static SortedMap<String, List<Item>> children(List<Item> items) {
        SortedMap<String, List<Item>> children = new TreeMap<>();
        for (Item item : items) {
            children.computeIfAbsent(item.path().getFirst(), _ -> new ArrayList<>())
                    .add(item);
        }
        return children;
    }

    static boolean isFile(List<Item> child) {
        return child.stream().allMatch(item -> item.path().size() == 1 && item.kind() == Item.Kind.FILE);
    }

    /** What is in a child that is a folder; any other child itself. */
    static List<Item> content(List<Item> child) {
        return child.stream()
                .filter(item -> item.path().size() > 1 || item.kind() != Item.Kind.FOLDER)
                .map(item -> item.path().size() > 1 ? item.inside() : item)
                .toList();
    }

    /** A child that is named after its student. */
    static RawSubmission named(String name, List<Item> child) {
        Student student = new Student(isFile(child) ? FileNames.withoutExtension(name) : name, "");
        return new RawSubmission(student, name, content(child), List.of(), HandIn.UNKNOWN);
    }
}
