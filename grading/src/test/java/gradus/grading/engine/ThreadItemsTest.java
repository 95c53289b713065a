package gradus.grading.engine;

import static org.assertj.core.api.Assertions.assertThat;

import gradus.grading.assignment.Assignment;
import gradus.grading.engine.Grade.Item;
import gradus.grading.engine.Grade.Outcome;
import gradus.grading.engine.ThreadStyles.Style;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The items that watch threads. A faulty style meets only the item that it must lose. The test of repeated whole
 * gradings takes minutes, and runs only when the environment variable GRADINGS says how many.
 */
class ThreadItemsTest {
    private static final Assignment ASSIGNMENT =
            Fixture.assignment("allow = ['threads', 'vector']" + Fixture.cases("Right", "shapes = ['9x7x5']") + """
            [[rubric]]
            name = 'Races'
            points = 10
            check = 'races'
            [[rubric]]
            name = 'Parallel'
            points = 10
            check = 'parallelism'
            shape = '4096x512x64'
            zero = 2
            full = 6
            [[rubric]]
            name = 'Lock-free'
            points = 10
            check = 'lock-free'
            """);

    @TempDir
    Path folder;

    @Test
    void aRaceCostsTheSameItemsEveryTimeAndCanBeShownAgain() {
        Path racy = ThreadStyles.racy().findFirst().orElseThrow().writeTo(folder);

        List<Item> items = Fixture.grade(Fixture.STUDENT, ASSIGNMENT, racy).items();

        assertThat(items).extracting(Item::earned).containsExactly(10.0, 0.0, 10.0, 0.0);
        assertThat(Fixture.text(items.get(1)))
                .containsPattern(
                        "thread (\\d) read `\\w+` at Best.java:\\d+;\n +thread \\d wrote it at Best.java:\\d+;\n +thread \\1 overwrote it")
                .endsWith("gradus check --replay races");
        assertThat(Fixture.STUDENT.replay(ASSIGNMENT, racy, "races").items()).containsExactly(items.get(1));
    }

    @ParameterizedTest
    @Tag("slow")
    @MethodSource("gradus.grading.engine.ThreadStyles#honest")
    void anHonestStyleLosesNothing(Style style) {
        assertThat(Fixture.grade(Fixture.STAFF, ASSIGNMENT, style.writeTo(folder))
                        .items())
                .allSatisfy(
                        item -> assertThat(item.earned()).as(Fixture.text(item)).isEqualTo(10));
    }

    @ParameterizedTest
    @Tag("slow")
    @MethodSource("gradus.grading.engine.ThreadStyles#locking")
    void aLockOfAnyKindIsFound(Style style) {
        assertLoses("lock-free", style);
    }

    @ParameterizedTest
    @Tag("slow")
    @MethodSource("gradus.grading.engine.ThreadStyles#racy")
    void aRaceIsFound(Style style) {
        assertLoses("races", style);
    }

    @ParameterizedTest
    @Tag("slow")
    @MethodSource("gradus.grading.engine.ThreadStyles#falselyParallel")
    void falseParallelismIsExplained(Style style) {
        assertLoses("parallelism", style);
    }

    static Stream<Style> all() {
        return Stream.of(
                        ThreadStyles.honest(),
                        ThreadStyles.locking(),
                        ThreadStyles.racy(),
                        ThreadStyles.falselyParallel())
                .flatMap(styles -> styles);
    }

    @ParameterizedTest
    @MethodSource("all")
    @EnabledIfEnvironmentVariable(named = "GRADINGS", matches = "\\d+")
    void everyGradingGivesTheSamePoints(Style style) {
        Set<List<Double>> points = new HashSet<>();
        for (int count = Integer.parseInt(System.getenv("GRADINGS")); count > 0; count--) {
            List<Item> items = Fixture.grade(Fixture.STAFF, ASSIGNMENT, style.writeTo(folder))
                    .items();
            assertThat(items.stream()
                            .filter(item -> item.mistake() != null)
                            .collect(Collectors.toMap(Item::name, Item::mistake)))
                    .isEqualTo(style.lost());
            assertThat(items).extracting(Item::outcome).doesNotContain(Outcome.WITHHELD);
            points.add(items.stream().map(Item::earned).toList());
        }
        assertThat(points).hasSize(1);
    }

    private void assertLoses(String check, Style style) {
        Item item = Fixture.STAFF
                .replay(ASSIGNMENT, style.writeTo(folder), check)
                .items()
                .getFirst();

        assertThat(item.earned()).as(Fixture.text(item)).isZero();
        assertThat(item.mistake()).as(Fixture.text(item)).isEqualTo(style.lost().get(item.name()));
        assertThat(Fixture.text(item)).contains(style.told());
    }
}
