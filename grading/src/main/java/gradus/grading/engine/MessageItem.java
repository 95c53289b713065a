package gradus.grading.engine;

import static gradus.grading.engine.Scoring.format;

import gradus.grading.assignment.RubricItem;
import gradus.grading.engine.Grade.Item;
import gradus.grading.engine.Grade.Observation;
import gradus.grading.sandbox.Child;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Counts the messages of one product, for an item with {@code check = "messages"}. */
final class MessageItem {
    private MessageItem() {}

    /** Asks the child about the product that it has just made. */
    static Item judge(RubricItem.Messages item, Child child) {
        String[] figures = child.call("messages", item.which()).text().split(" ", -1);
        Map<String, Double> measures = new TreeMap<>();
        RubricItem.Messages.MEASURES.forEach(name -> measures.put(name, Double.valueOf(figures[measures.size()])));
        String summary = format(
                "On %d ranks it sends %s %s, of %s bytes in all. The longest chain is %s, and one rank has up to %s partners.",
                item.ranks(),
                figures[0],
                item.which().equals("all") ? "messages" : item.which() + " messages",
                figures[1],
                figures[2],
                figures[3]);
        return score(item, new Observation(measures, summary, "", List.of()));
    }

    static Item score(RubricItem.Messages item, Observation seen) {
        List<String> over = RubricItem.Messages.MEASURES.stream()
                .filter(name ->
                        seen.measures().getOrDefault(name, 0.0) > item.limits().getOrDefault(name, Double.MAX_VALUE))
                .toList();
        List<String> feedback = new ArrayList<>(over.stream()
                .map(name -> advice(name, item.limits().getOrDefault(name, 0.0)))
                .toList());
        String mistake = over.isEmpty() ? null : "too-many-" + over.getFirst().replace("chain", "rounds");
        if (seen.measures().getOrDefault("messages", 0.0) == 0) {
            feedback.add("There is no such message at all. RUBRIC.md says which messages this item counts.");
            mistake = "no-messages";
        }
        return Scoring.observed(item, mistake == null ? item.points() : 0, mistake, feedback, seen, null);
    }

    private static String advice(String measure, double limit) {
        return format(
                switch (measure) {
                    case "messages" -> "The limit is %.0f messages. Each costs a latency, so send whole blocks.";
                    case "bytes" -> "The limit is %.0f bytes. Send each rank only what it needs, and only once.";
                    case "chain" ->
                        "The limit is a chain of %.0f. A rank sends one message at a time and receives one at a time, so"
                                + " a loop over all ranks is a long chain. In a ring or a tree, many messages travel at once.";
                    default -> "The limit is %.0f partners. In a ring, a rank talks only to its neighbours.";
                },
                limit);
    }
}
