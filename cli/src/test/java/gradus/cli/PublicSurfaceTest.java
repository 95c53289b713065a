package gradus.cli;

import static org.assertj.core.api.Assertions.assertThat;

import gradus.core.Variants;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

/** What programs may rely on is listed in public-surface.txt, so that no promise is broken or made by accident. */
class PublicSurfaceTest {
    private static final Path PROMISED = Path.of("src/test/resources/public-surface.txt");
    private static final Path ACTUAL = Path.of("target/public-surface.txt");
    private static final Pattern SOURCE = Pattern.compile("\\.\\./[^/]+/src/main/java/(gradus/[\\w/]+)\\.java");
    private static final Pattern PRIVATE_PACKAGE = Pattern.compile("gradus\\.(benchmarks|[\\w.]*internal)\\.");

    @Test
    void classesVariantsAndOptionsAreThosePromised() throws Exception {
        List<String> actual = new ArrayList<>();
        addOptions(new CommandLine(new Gradus()), actual);
        Variants.all().stream()
                .filter(variant -> !variant.getClass().getPackageName().equals("gradus.cli"))
                .forEach(variant -> actual.add("variant " + variant.workload().id() + " " + variant.name()));
        for (String name : classNames()) {
            addMembers(Class.forName(name, false, getClass().getClassLoader()), actual);
        }
        Files.write(ACTUAL, actual);
        List<String> promised = Files.readAllLines(PROMISED);

        assertThat(promised.stream().filter(line -> !actual.contains(line)))
                .as("These are gone, which breaks programs that use them")
                .isEmpty();
        assertThat(actual.stream().filter(line -> !promised.contains(line)))
                .as("These are new. Hide them, or promise them by copying cli/%s to cli/%s", ACTUAL, PROMISED)
                .isEmpty();
    }

    private static void addOptions(CommandLine command, List<String> lines) {
        String name = command.getCommandSpec().qualifiedName();
        lines.add(name);
        command.getCommandSpec().options().stream()
                .filter(option -> !option.inherited())
                .flatMap(option -> Stream.of(option.names()))
                .sorted()
                .forEach(option -> lines.add(name + " " + option));
        command.getSubcommands().values().stream()
                .filter(subcommand ->
                        !subcommand.getCommandSpec().usageMessage().hidden())
                .forEach(subcommand -> addOptions(subcommand, lines));
    }

    private static List<String> classNames() throws IOException {
        try (Stream<Path> files = Files.walk(Path.of(".."))) {
            return files.map(file -> SOURCE.matcher(file.toString().replace('\\', '/')))
                    .filter(Matcher::matches)
                    .map(source -> source.group(1).replace('/', '.'))
                    .filter(name -> !PRIVATE_PACKAGE.matcher(name).find())
                    .sorted()
                    .toList();
        }
    }

    /** A member whose signature names an internal class is internal too. */
    private static void addMembers(Class<?> type, List<String> lines) {
        if (!isVisible(type.getModifiers())) {
            return;
        }
        lines.add(type.toGenericString());
        Stream.<Member[]>of(type.getDeclaredConstructors(), type.getDeclaredFields(), type.getDeclaredMethods())
                .flatMap(Stream::of)
                .filter(member -> isVisible(member.getModifiers()) && !member.isSynthetic())
                .map(PublicSurfaceTest::signature)
                .filter(signature -> !PRIVATE_PACKAGE.matcher(signature).find())
                .sorted()
                .forEach(signature -> lines.add("  " + signature));
        Stream.of(type.getDeclaredClasses())
                .sorted(Comparator.comparing(Class::getName))
                .forEach(nested -> addMembers(nested, lines));
    }

    private static boolean isVisible(int modifiers) {
        return Modifier.isPublic(modifiers) || Modifier.isProtected(modifiers);
    }

    private static String signature(Member member) {
        return switch (member) {
            case Constructor<?> constructor -> constructor.toGenericString();
            case Method method -> method.toGenericString();
            default -> ((Field) member).toGenericString();
        };
    }
}
