package gradus.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import gradus.core.Variants;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Member;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine;

/** Programs and scripts that follow the manual keep working: every name on the two lists of promises still exists. */
class PublicSurfaceTest {

    static Stream<String> classes() throws IOException {
        return lines("promised-api.txt");
    }

    static Stream<String> commands() throws IOException {
        return lines("promised-commands.txt").filter(line -> line.startsWith("gradus"));
    }

    static Stream<String> variants() throws IOException {
        return lines("promised-commands.txt").filter(line -> line.startsWith("variants"));
    }

    @ParameterizedTest
    @MethodSource("classes")
    void aPromisedClassHasItsMembers(String line) throws ClassNotFoundException {
        List<String> words = words(line);
        Class<?> type = Class.forName(words.getFirst(), false, getClass().getClassLoader());
        Stream<String> members = Stream.<Member[]>of(
                        type.getDeclaredConstructors(), type.getFields(), type.getMethods(), type.getDeclaredMethods())
                .flatMap(Stream::of)
                .filter(member -> isVisible(member.getModifiers()))
                .map(PublicSurfaceTest::signature);

        assertThat(isVisible(type.getModifiers())).isTrue();
        assertThat(members).containsAll(words.subList(1, words.size()));
    }

    @ParameterizedTest
    @MethodSource("commands")
    void aPromisedCommandHasItsOptions(String line) {
        CommandLine command = Gradus.parser(new Gradus());
        List<String> names = words(line.substring(0, line.indexOf(':')));
        for (String name : names.subList(1, names.size())) {
            assertThat(command.getSubcommands()).containsKey(name);
            command = command.getSubcommands().get(name);
        }

        assertThat(command.getCommandSpec().optionsMap().keySet()).containsAll(afterColon(line));
    }

    @ParameterizedTest
    @MethodSource("variants")
    void aWorkloadHasItsPromisedVariants(String line) {
        Stream<String> present = Variants.all().stream()
                .filter(variant -> line.startsWith("variants " + variant.workload() + ":"))
                .map(variant -> variant.name());

        assertThat(present).containsAll(afterColon(line));
    }

    private static Stream<String> lines(String resource) throws IOException {
        return Files.readAllLines(Path.of("src/test/resources", resource)).stream()
                .filter(line -> !line.startsWith("#"));
    }

    private static List<String> afterColon(String line) {
        return words(line.substring(line.indexOf(':') + 1));
    }

    private static List<String> words(String text) {
        return Stream.of(text.split(" ", -1)).filter(word -> !word.isEmpty()).toList();
    }

    private static boolean isVisible(int modifiers) {
        return Modifier.isPublic(modifiers) || Modifier.isProtected(modifiers);
    }

    private static String signature(Member member) {
        String name = member instanceof Constructor ? "new" : member.getName();
        return member instanceof Executable call
                ? Stream.of(call.getParameterTypes()).map(Class::getSimpleName).collect(joining(",", name + "(", ")"))
                : name;
    }
}
