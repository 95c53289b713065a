package gradus.core.matmul;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gradus.core.BadInputException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ShapeTest {

    @Test
    void readsBothForms() {
        assertThat(Shape.parse("7")).isEqualTo(new Shape(7, 7, 7));
        assertThat(Shape.parse("2x3X4")).isEqualTo(new Shape(2, 3, 4));
        assertThat(Shape.parse("1x2147483639x1").bytes()).isEqualTo(17_179_869_116L);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            46341x46341x1   | C is 46341x46341, which is 2,147,488,281 cells (8,589,953,124 bytes)
            65536x65536x1   | 4,294,967,296 cells
            1x2x4294967297  | A is 1x4294967297
            1x65536x65536   | B is 65536x65536
            99999999999     | at most 2,147,483,639 cells
            0               | needs a row and a column
            -5              | Write N or MxNxK
            3x4             | Write N or MxNxK
            1e3             | Write N or MxNxK
            """)
    void refusesImpossibleSizes(String text, String message) {
        assertThatThrownBy(() -> Shape.parse(text))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining(message);
    }

    @Test
    void refusesArraysThatDoNotFit() {
        float[] four = new float[4];
        assertThatThrownBy(() -> Shape.square(2).requireFits(four, four, new float[3]))
                .hasMessageContaining("4, 4 and 4 floats, not 4, 4 and 3");
        assertThatThrownBy(() -> Shape.square(2).requireFits(four, new float[4], four))
                .hasMessageContaining("an array of its own");
    }
}
