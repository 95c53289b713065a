package gradus.grading.engine;

import gradus.core.BadInputException;
import gradus.grading.assignment.Assignment;
import gradus.grading.assignment.RubricItem;
import gradus.grading.engine.Grade.Item;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;

/** An assignment in parts. Each part is read and graded as an assignment of its own, and so fails alone. */
final class AssignmentParts {
    /** The key of the [[part]] tables, and the one by which an item names its part. */
    static final String KEY = "part";

    private static final String REPLAY = "--replay ";

    private AssignmentParts() {}

    /** The keys of the top table are each part's defaults. {@code reader} reads an assignment without parts. */
    static Assignment read(TomlSection top, Function<TomlSection, Assignment> reader) {
        Map<String, TomlSection> tables = new LinkedHashMap<>();
        for (TomlSection table : top.sections(KEY)) {
            for (String key : List.of("format", "late", "rubric", KEY)) {
                if (table.has(key)) {
                    throw table.mistake(key, key + " belongs to the whole assignment, and not to a [[part]].");
                }
            }
            if (tables.put(table.text("name"), table) != null) {
                throw table.mistake("name", "An earlier part has this name. Give each part its own.");
            }
        }
        List<TomlSection> items = top.sections("rubric");
        RubricItem[] rubric = new RubricItem[items.size()];
        Map<String, List<Integer>> places = new HashMap<>();
        for (int place = 0; place < rubric.length; place++) {
            TomlSection item = items.get(place);
            if (!item.has(KEY) && item.text("check").equals("manual")) {
                rubric[place] = RubricReader.manual(item);
            } else {
                places.computeIfAbsent(item.choice(KEY, tables.keySet()), _ -> new ArrayList<>())
                        .add(place);
            }
        }
        List<Assignment> parts = new ArrayList<>();
        tables.forEach((name, table) -> {
            List<Integer> own = places.get(name);
            if (own == null) {
                throw table.mistake("name", "No [[rubric]] item has the line part = \"" + name + "\".");
            }
            String title = table.has("title") ? table.text("title") : name;
            List<TomlSection> named = own.stream()
                    .map(items::get)
                    .map(item -> item.without(KEY).with("name", title + ": " + item.text("name")))
                    .toList();
            Assignment part = reader.apply(table.over(top.without(KEY, "title")).with("rubric", named));
            for (int index = 0; index < own.size(); index++) {
                rubric[own.get(index)] = part.rubric().get(index);
            }
            parts.add(part);
        });
        List<String> names = List.of(rubric).stream().map(RubricItem::name).toList();
        for (int place = 0; place < rubric.length; place++) {
            if (names.indexOf(names.get(place)) < place) {
                throw items.get(place).mistake("name", "An earlier item has this name. Give each item its own.");
            }
        }
        String name = top.text("name", word -> AssignmentFile.requireWord("name", word));
        String title = top.has("title") ? top.text("title") : name;
        return parts.getFirst().with(name, title, List.of(rubric), List.copyOf(parts));
    }

    /** The grades of all parts as one. After a fault in any of them, it is no grade. */
    static Grade merged(Assignment whole, List<Grade> grades) {
        Map<String, Item> byName = new HashMap<>();
        for (Grade grade : grades) {
            if (grade.fault() != null) {
                return Grade.faulty(whole.rubric(), grade.fault(), grade.protections());
            }
            grade.items().forEach(item -> byName.put(item.name(), item));
        }
        List<Item> items = whole.rubric().stream()
                .map(item -> item instanceof RubricItem.Manual manual
                        ? Item.unmarked(manual)
                        : Objects.requireNonNull(byName.get(item.name())))
                .toList();
        return new Grade(items, null, grades.getFirst().protections());
    }

    /** Makes the replay commands in a part's feedback name the part, as in {@code --replay threads/races}. */
    static List<Item> withPartInReplays(List<Item> items, Assignment part) {
        return items.stream()
                .map(item -> item.withFeedback(item.feedback().stream()
                        .map(line -> line.replace(REPLAY, REPLAY + part.name() + "/"))
                        .toList()))
                .toList();
    }

    /** The part that a replay command names. */
    static Assignment namedIn(String token, Assignment whole) {
        if (!token.contains("/")) {
            throw new BadInputException("Put the part before the case, as in --replay "
                    + whole.parts().getFirst().name() + "/" + token + ".");
        }
        return whole.part(token.substring(0, token.indexOf('/')));
    }
}
