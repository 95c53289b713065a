package gradus.grading.intake;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import java.util.List;
import java.util.TreeMap;
import java.util.function.Predicate;

/** A file or folder that lies directly in a listing, with all that is below it. */
record TopEntry(String name, List<Item> items) {

    /** By name. */
    static List<TopEntry> in(List<Item> listing) {
        var byName = listing.stream().collect(groupingBy(item -> item.path().getFirst(), TreeMap::new, toList()));
        return byName.entrySet().stream()
                .map(each -> new TopEntry(each.getKey(), each.getValue()))
                .toList();
    }

    boolean isFile(Predicate<Item> ofKind) {
        return items.stream().allMatch(item -> item.path().size() == 1 && item.kind() == Item.Kind.FILE)
                && ofKind.test(items.getFirst());
    }

    boolean mayBeWork() {
        return !name.equals("..") && !isFile(file -> !file.isCode());
    }

    /** What is in a folder; anything else itself. */
    List<Item> content() {
        return items.stream()
                .filter(item -> item.path().size() > 1 || item.kind() != Item.Kind.FOLDER)
                .map(item -> item.at(item.path()
                        .subList(item.path().size() > 1 ? 1 : 0, item.path().size())))
                .toList();
    }
}
