package gradus.grading.assignment;

import java.util.List;

/**
 * What an assignment's {@code interface} names: a problem, in a language.
 *
 * @param checks the kinds of rubric item that it has, beside those that every interface has
 */
public record StudentInterface(String name, GradedProblem problem, Language language, List<String> checks) {}
