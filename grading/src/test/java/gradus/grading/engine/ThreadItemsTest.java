package gradus.grading.engine;

import static org.assertj.core.api.Assertions.assertThat;

import gradus.grading.assignment.Assignment;
import gradus.grading.engine.Grade.Item;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The items that watch threads. A faulty style meets only the item that it must lose. */
class ThreadItemsTest {
    private static final Assignment ASSIGNMENT =
            Fixture.assignment("allow = ['threads', 'vector']" + Fixture.cases("Right", "shapes = ['9x7x5']") + """
            [[rubric]]
            name = 'No races'
            points = 10
            check = 'races'
            [[rubric]]
            name = 'Shared work'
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
        Path racy = FaultyThreads.racy().findFirst().orElseThrow().writeTo(folder);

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
    @MethodSource("gradus.grading.engine.HonestThreads#all")
    void anHonestStyleLosesNothing(ThreadStyle style) {
        assertThat(Fixture.grade(Fixture.STAFF, ASSIGNMENT, style.writeTo(folder))
                        .items())
                .allSatisfy(
                        item -> assertThat(item.earned()).as(Fixture.text(item)).isEqualTo(10));
    }

    @ParameterizedTest
    @Tag("slow")
    @MethodSource("gradus.grading.engine.FaultyThreads#locking")
    void aLockOfAnyKindIsFound(ThreadStyle style) {
        assertLoses("lock-free", style);
    }

    @ParameterizedTest
    @Tag("slow")
    @MethodSource("gradus.grading.engine.FaultyThreads#racy")
    void aRaceIsFound(ThreadStyle style) {
        assertLoses("races", style);
    }

    @ParameterizedTest
    @Tag("slow")
    @MethodSource("gradus.grading.engine.FaultyThreads#falselyParallel")
    void falseParallelismIsExplained(ThreadStyle style) {
        assertLoses("parallelism", style);
    }

    private void assertLoses(String check, ThreadStyle style) {
        Item item = Fixture.STAFF
                .replay(ASSIGNMENT, style.writeTo(folder), check)
                .items()
                .getFirst();

        assertThat(item.earned()).as(Fixture.text(item)).isZero();
        assertThat(item.mistake()).as(Fixture.text(item)).isEqualTo(style.lost().get(item.name()));
        assertThat(Fixture.text(item)).contains(style.told());
    }
}
