package gradus.grading.problem;

import gradus.core.Words;
import gradus.grading.call.Call;
import gradus.grading.call.CallTrial;
import gradus.grading.call.Copies;
import gradus.grading.call.Invocation;
import gradus.grading.call.Signature;
import gradus.grading.sandbox.Child;
import gradus.grading.sandbox.SubmissionFailure;
import gradus.grading.sandbox.SubmissionFailure.Cause;
import java.lang.reflect.Array;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;

/**
 * What a child made of one case. Every array, and the result, must end as the reference leaves it.
 *
 * @param expected the reference's arguments, and then its result if it has one
 * @param fault what is wrong, in a sentence
 * @param difference where, unless the file compares by itself
 */
record ProblemAttempt(
        ProblemCase input,
        Call.Reply reply,
        List<Object> expected,
        Optional<String> fault,
        Optional<Difference> difference)
        implements CallTrial.Judged<ProblemAttempt> {
    /** A case, ready to be sent, with the reference's answer. */
    record Prepared(Call call, List<Object> expected) {
        static Prepared of(ProblemCase input) {
            ProblemFile file = input.file();
            List<Object> given = file.inputs(input.size(), input.pattern(), input.seed());
            ProblemFile.Answer answer = file.answer(given, input.size());
            // A result that is too long must arrive as such, and a file's own comparison may accept a longer one.
            int room = file.signature.returns().isArray()
                    ? Math.clamp(2L * Array.getLength(answer.values().getLast()) + 4096, 1, Integer.MAX_VALUE - 8)
                    : 1;
            Invocation invocation =
                    new Invocation(file.signature, given, input.size().extents(), answer.work(), input.workers());
            return new Prepared(
                    new Call(invocation, input.target() == Target.CUDA ? Copies.DEVICE : Copies.UNTIMED, room),
                    answer.values());
        }
    }

    static ProblemAttempt of(ProblemCase input, Child child) {
        ProblemFile file = input.file();
        Prepared prepared = Prepared.of(input);
        Call.Reply reply = prepared.call.make(child);
        List<Object> given = prepared.call.invocation().arguments(),
                expected = prepared.expected,
                actual = reply.values();
        Optional<Difference> difference = Optional.empty();
        Optional<String> fault;
        if (reply.late()) {
            fault = Optional.of("Its answer was still changing after the call had returned.");
        } else if (actual.size() < expected.size()) {
            fault = Optional.of("It returned null.");
        } else if (file.comparesByItself()) {
            fault = file.compare(given, expected, actual).map(ProblemAttempt::asSentence);
        } else {
            difference = Difference.first(expected, actual, file.tolerance);
            fault = difference.map(found -> describe(found, file.signature));
        }
        if (fault.isPresent()) {
            requireSound(input, prepared);
        }
        return new ProblemAttempt(input, reply, expected, fault, difference);
    }

    /** Before a student is blamed: the file must make the same case again, and accept its own answer to it. */
    static void requireSound(ProblemCase input, Prepared first) {
        ProblemFile file = input.file();
        Prepared second = Prepared.of(input);
        List<Object> given = first.call.invocation().arguments();
        String occasion = " on " + file.describe(input.size()) + " with the pattern " + input.pattern() + ". ";
        if (Difference.first(given, second.call.invocation().arguments(), 0).isPresent()) {
            throw file.code.mistake(
                    "inputs",
                    "inputs gives different values for one seed" + occasion
                            + "Draw every random number from its parameter, and keep nothing in static fields.");
        }
        if (file.comparesByItself()) {
            file.compare(given, first.expected, second.expected).ifPresent(wrong -> {
                throw file.code.mistake(
                        "compare",
                        "compare refuses the reference's own answer" + occasion
                                + "It must return null for a right one, but says: " + asSentence(wrong));
            });
        } else if (Difference.first(first.expected, second.expected, file.tolerance)
                .isPresent()) {
            throw file.code.mistake(
                    file.method(),
                    file.method() + " gives different answers to one input" + occasion
                            + "Keep nothing in static fields.");
        }
    }

    List<Object> given() {
        return reply.call().invocation().arguments();
    }

    @Override
    public Optional<SubmissionFailure> failure() {
        return fault.map(sentence -> new SubmissionFailure(Cause.WRONG, sentence));
    }

    @Override
    public List<String> evidence() {
        return Evidence.of(this);
    }

    /** Where the file accepts several answers, two that differ prove no race. */
    @Override
    public boolean agreesWith(ProblemAttempt other) {
        List<Object> ours = reply.values(), theirs = other.reply.values();
        return fault.isEmpty() == other.fault.isEmpty()
                && ours.size() == theirs.size()
                && (input.file().comparesByItself()
                        || Difference.first(ours, theirs, input.file().tolerance)
                                .isEmpty());
    }

    static String nameAt(int position, Signature signature) {
        return position < signature.parameters().size()
                ? signature.parameters().get(position).name()
                : "result";
    }

    private static String describe(Difference found, Signature signature) {
        if (!found.lengthsAgree()) {
            int length = Array.getLength(found.actual()), right = Array.getLength(found.expected());
            return "It returned " + (length > 2L * right + 4095 ? "at least " : "") + Words.count(length, "element")
                    + ", but should return " + right + ".";
        }
        int at = found.wrong().findFirst().orElseThrow();
        boolean scalar = found.position() == signature.parameters().size()
                && !signature.returns().isArray();
        return (scalar ? "It returned " : "It gives " + nameAt(found.position(), signature) + "[" + at + "] = ")
                + Evidence.element(found.actual(), at) + ", but that should be "
                + Evidence.element(found.expected(), at)
                + (found.allowed() > 0 ? String.format(Locale.ROOT, ", to within %.1e.", found.allowed()) : ".");
    }

    private static String asSentence(String text) {
        return StringUtils.capitalize(StringUtils.abbreviate(
                        StringUtils.normalizeSpace(text.isBlank() ? "the answer is wrong" : text), 300))
                .replaceFirst("(?<!\\.)$", ".");
    }
}
