package gradus.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The manual's links, commands and snippets stay true as the code moves. */
class ManualTest {
    private static final Pattern LINK = Pattern.compile("](?:\\(|: (?=\\.\\./))(?!https?:)([^)#\\s]*)(?:#([^)]+))?");
    private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.+)");
    private static final Pattern COMMAND = Pattern.compile("(?m)^(?:\\./)?gradus ([^#>|\\n]+)");
    private static final Pattern SNIPPET = Pattern.compile("(?s)```java\\n(.*?)```");

    static List<Path> pages() throws IOException {
        return Stream.concat(Stream.of(Path.of("../README.md")), filesIn("../docs", ".md").stream())
                .toList();
    }

    @ParameterizedTest
    @MethodSource("pages")
    void everyLinkLeadsToAFileAndItsHeading(Path page) throws IOException {
        for (MatchResult link : matches(LINK, page)) {
            Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
            assertThat(target).exists();
            if (link.group(2) != null) {
                assertThat(matches(HEADING, target).stream().map(heading -> anchor(heading.group(1))))
                        .as(link.group())
                        .contains(link.group(2));
            }
        }
    }

    @ParameterizedTest
    @MethodSource("pages")
    void everyCommandParses(Path page) throws IOException {
        for (MatchResult command : matches(COMMAND, page)) {
            String[] words = command.group(1).strip().split("\\s+", -1);
            assertThatCode(() -> Gradus.parser(new Gradus()).parseArgs(words))
                    .as(command.group())
                    .doesNotThrowAnyException();
        }
    }

    @Test
    void theLibraryPageQuotesExamplesThatAreRun() throws IOException {
        StringBuilder examples = new StringBuilder();
        for (Path example : filesIn("../examples", ".java")) {
            examples.append(Files.readString(example));
        }

        assertThat(matches(SNIPPET, Path.of("../docs/reference/library.md")))
                .isNotEmpty()
                .allSatisfy(snippet -> assertThat(examples).containsIgnoringWhitespaces(snippet.group(1)));
    }

    private static List<MatchResult> matches(Pattern pattern, Path page) throws IOException {
        return pattern.matcher(Files.readString(page).replace("\\\n", ""))
                .results()
                .toList();
    }

    /** As GitHub makes it. */
    private static String anchor(String heading) {
        return heading.toLowerCase(Locale.ROOT)
                .replaceAll("[^\\p{L}\\p{Nd} _-]", "")
                .replace(' ', '-');
    }

    private static List<Path> filesIn(String folder, String extension) throws IOException {
        try (Stream<Path> files = Files.walk(Path.of(folder))) {
            return files.filter(file -> file.toString().endsWith(extension)).toList();
        }
    }
}
