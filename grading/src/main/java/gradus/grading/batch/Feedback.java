package gradus.grading.batch;

import gradus.core.Words;
import gradus.grading.engine.Grade;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;

/** A grade as plain text. It quotes the student's names and code, so nothing in it may act on a terminal. */
public final class Feedback {
    private static final int WIDTH = 76;

    private Feedback() {}

    public static String of(String heading, List<String> remarks, Grade grade) {
        StringBuilder text = new StringBuilder(line(heading) + "\n" + summary(remarks, grade));
        for (Grade.Item item : grade.items()) {
            text.append('\n').append(title(item)).append('\n').append(details("    ", item));
        }
        return text + protections(grade);
    }

    public static String summary(List<String> remarks, Grade grade) {
        return paragraphs("", List.of(total(grade))) + paragraphs("", remarks);
    }

    public static String protections(Grade grade) {
        return grade.protections().isEmpty() ? "" : "\n" + paragraphs("", grade.protections());
    }

    public static String total(Grade grade) {
        if (grade.fault() != null) {
            return "GRADER FAULT: this is no grade, and not your mistake. Tell the staff. " + grade.fault();
        }
        if (grade.withheld() == 0) {
            return "Score: " + points(grade.score()) + " of " + points(grade.maxScore()) + ".";
        }
        double judged = grade.maxScore() - grade.withheld();
        return (judged == 0
                        ? "No score yet."
                        : "Score so far: " + points(grade.score()) + " of " + points(judged) + ".")
                + " WITHHELD: " + points(grade.withheld()) + " of the " + points(grade.maxScore())
                + " points could not be judged on this machine. They are not lost: the staff grade them on another.";
    }

    public static String title(Grade.Item item) {
        return line(item.name()) + ": "
                + (item.outcome() == Grade.Outcome.WITHHELD
                        ? points(item.max()) + " points withheld"
                        : points(item.earned()) + " of " + points(item.max()));
    }

    public static String details(String margin, Grade.Item item) {
        return paragraphs(margin, List.of(item.reason())) + paragraphs(margin, item.feedback());
    }

    /** Without control characters, line breaks, and the marks that turn the direction of text. */
    public static String line(String text) {
        return text.replaceAll("[\\p{Cc}\\p{Cs}\\u2028-\\u202E\\u2066-\\u2069]", " ");
    }

    public static String points(double points) {
        return BigDecimal.valueOf(points)
                .setScale(2, RoundingMode.HALF_UP)
                .stripTrailingZeros()
                .toPlainString();
    }

    private static String paragraphs(String margin, List<String> paragraphs) {
        StringBuilder text = new StringBuilder();
        paragraphs.stream()
                .flatMap(String::lines)
                .map(Feedback::line)
                .flatMap(paragraph ->
                        paragraph.startsWith(" ") ? paragraph.lines() : Words.wrap(paragraph, WIDTH).stream())
                .forEach(line -> text.append((margin + line).stripTrailing()).append('\n'));
        return text.toString();
    }
}
