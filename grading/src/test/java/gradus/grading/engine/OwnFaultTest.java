package gradus.grading.engine;

import static gradus.grading.engine.Fixture.HONEST;
import static gradus.grading.engine.Fixture.cases;
import static org.assertj.core.api.Assertions.assertThat;

import gradus.grading.assignment.Assignment;
import gradus.grading.engine.Grade.Item;
import gradus.grading.engine.Grade.Outcome;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each submission has one fault, and loses the one item that is about it. */
@Tag("slow")
class OwnFaultTest {
    private static final Assignment ASSIGNMENT =
            Fixture.assignment(cases("Product", "suites = ['shapes']\nshapes = ['20x9x8']\nhidden_shapes = ['21x9x8']")
                    + cases("Threads", "suites = ['threads']")
                    + cases("Minima", "suites = ['minima']"));

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Minima  | product(m, n, k, a, b, c); return new int[] {minima(c)[0], -1};
            Minima  | if (m == 21 && n == 9) { product(m, n, k, a, b, c); return null; }
            Threads | if (threads >= 8) return null;
            Product | if (m > 32767) return null;
            Product | if (k == 513) k--;
            """)
    void losesOnlyThatItem(String item, String fault) {
        String body = fault.startsWith("if") ? fault + HONEST : fault;

        Grade grade = Fixture.grade(Fixture.STAFF, ASSIGNMENT, folder, body, "");

        assertThat(grade.items())
                .filteredOn(each -> each.earned() == 0)
                .extracting(Item::name)
                .containsExactly(item);
        assertThat(grade.items()).filteredOn(each -> each.mistake() != null).hasSize(1);
    }

    @Test
    void aSearchEarnsNothingOnAProductThatIsNeverRight() {
        assertThat(Fixture.grade(Fixture.STAFF, ASSIGNMENT, folder, "Arrays.fill(c, 0); return minima(c);", "")
                        .score())
                .isZero();
    }

    @Test
    void aWrongProductAtTheTimedSizeFailsEvenWhereSpeedIsWithheld() {
        Assignment timed = Fixture.assignment(cases("Product", "shapes = ['3']") + Fixture.speed(1, 2));
        try (Grader oneCore = new Grader(Mode.STAFF, Fixture.ISOLATION, new TimingConditions(folder, 1))) {
            Grade grade = Fixture.grade(oneCore, timed, folder, "if (m == 48) k /= 2;" + HONEST, "");

            assertThat(grade.items()).extracting(Item::outcome).containsOnly(Outcome.FAILED);
        }
    }
}
