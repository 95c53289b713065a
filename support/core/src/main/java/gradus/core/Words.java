package gradus.core;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** How the commands spell things. */
public final class Words {
    private Words() {}

    public static String count(long count, String noun) {
        return count + " " + noun + (count == 1 ? "" : "s");
    }

    /** To the millisecond, such as "2.5 s". */
    public static String seconds(Duration duration) {
        return decimal(duration.toMillis() / 1e3, 3) + " s";
    }

    /** Rounded to so many decimal places, without trailing zeros: 2.5, and not 2.50. */
    public static String decimal(double number, int places) {
        return BigDecimal.valueOf(number)
                .setScale(places, RoundingMode.HALF_UP)
                .stripTrailingZeros()
                .toPlainString();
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
        return choose(what, word, List.of(kind.getEnumConstants()), Words::of);
    }

    /** The same among any things that have names. */
    public static <T> T choose(String what, String word, List<T> choices, Function<T, String> name) {
        return choices.stream()
                .filter(choice -> name.apply(choice).equalsIgnoreCase(word))
                .findFirst()
                .orElseThrow(() -> new BadInputException("There is no " + what + " '" + printable(word)
                        + "'. Choose from " + choices.stream().map(name).collect(joining(", ")) + "."));
    }

    /**
     * With a space for whatever could break a line, steer a terminal, reverse the text or make an SVG file invalid. The joiners and direction marks that some scripts need stay.
     */
    public static String printable(String text) {
        return text.replaceAll("[\\p{Cc}\\p{Cf}\\p{Cs}\\p{Zl}\\p{Zp}\\uFFFE\\uFFFF&&[^\\u200C-\\u200F]]", " ");
    }
}
