package gradus.grading.batch;

import gradus.core.Words;
import gradus.grading.engine.Grade;
import java.util.List;
import java.util.stream.Collectors;

/** A grade as plain text. It quotes the student's names and code, so nothing in it may act on a terminal. */
public final class Feedback {
    private static final int WIDTH = 76;

    private Feedback() {}

    public static String of(String heading, List<String> remarks, Grade grade) {
        return of(heading, total(grade), remarks, grade);
    }

    public static String of(String heading, String total, List<String> remarks, Grade grade) {
        StringBuilder text = new StringBuilder(
                Words.printable(heading) + "\n" + paragraphs("", List.of(total)) + paragraphs("", remarks));
        for (Grade.Item item : grade.items()) {
            text.append('\n').append(title(item)).append('\n').append(details("    ", item));
        }
        return text.toString();
    }

    public static String summary(List<String> remarks, Grade grade) {
        return paragraphs("", List.of(total(grade))) + paragraphs("", remarks);
    }

    public static String total(Grade grade) {
        if (grade.fault() != null) {
            return "GRADER FAULT: this is no grade, and not your mistake. Tell the staff. " + grade.fault();
        }
        double judged = judged(grade);
        if (judged == grade.maxScore()) {
            return "Score: " + points(grade.score()) + " of " + points(judged) + ".";
        }
        String text = judged == 0
                ? "No score yet."
                : "Score so far: " + points(grade.score()) + " of " + points(judged) + ".";
        if (grade.withheld() > 0) {
            text += " WITHHELD: " + points(grade.withheld()) + " of the " + points(grade.maxScore())
                    + " points could not be judged on this machine. They are not lost: the staff grade them on another.";
        }
        return grade.unmarked() == 0
                ? text
                : text + " The staff mark another " + points(grade.unmarked()) + " points by hand.";
    }

    /** Whether an item has its points. If not, they are neither earned nor lost. */
    public static boolean isJudged(Grade.Item item) {
        return item.outcome() != Grade.Outcome.WITHHELD && item.outcome() != Grade.Outcome.UNMARKED;
    }

    /** The points that have been earned or lost. */
    public static double judged(Grade grade) {
        return grade.items().stream()
                .filter(Feedback::isJudged)
                .mapToDouble(Grade.Item::max)
                .sum();
    }

    public static String title(Grade.Item item) {
        return Words.printable(item.name()) + ": "
                + switch (item.outcome()) {
                    case WITHHELD -> points(item.max()) + " points withheld";
                    case UNMARKED -> points(item.max()) + " points, marked by hand";
                    default -> points(item.earned()) + " of " + points(item.max());
                };
    }

    public static String details(String margin, Grade.Item item) {
        return paragraphs(margin, List.of(item.reason())) + paragraphs(margin, item.feedback());
    }

    public static String points(double points) {
        return Words.decimal(points, 2);
    }

    private static String paragraphs(String margin, List<String> paragraphs) {
        return paragraphs.stream()
                .flatMap(String::lines)
                .map(Words::printable)
                .flatMap(line -> line.startsWith(" ") ? line.lines() : Words.wrap(line, WIDTH).stream())
                .map(line -> (margin + line).stripTrailing() + "\n")
                .collect(Collectors.joining());
    }
}
