package gradus.core;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** How the commands spell things. */
public final class Words {
    private Words() {}

    public static String count(int count, String noun) {
        return count + " " + noun + (count == 1 ? "" : "s");
    }

    /** Lines that break at spaces only, so that a path or a URL can still be copied. */
    public static List<String> wrap(String text, int width) {
        return Pattern.compile("\\S.{0," + (width - 1) + "}(?=\\s|$)|\\S+")
                .matcher(text)
                .results()
                .map(MatchResult::group)
                .toList();
    }

    /** LOW_LATENCY is low-latency. */
    public static String of(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** The constant with this spelling, in any case. {@code what} names the kind of thing in a refusal. */
    public static <E extends Enum<E>> E parse(Class<E> kind, String what, String word) {
        List<E> constants = List.of(kind.getEnumConstants());
        return constants.stream()
                .filter(constant -> of(constant).equalsIgnoreCase(word))
                .findFirst()
                .orElseThrow(() -> new BadInputException("There is no " + what + " '" + word + "'. Choose from "
                        + constants.stream().map(Words::of).collect(joining(", ")) + "."));
    }
}
