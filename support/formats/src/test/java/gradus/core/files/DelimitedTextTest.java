package gradus.core.files;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gradus.core.BadInputException;
import gradus.core.files.ReadOptions.Decimal;
import gradus.core.files.ReadOptions.Labels;
import gradus.core.matmul.Matrix;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** In the tables, ¶ ends a line of the file, and / ends a row of the expected matrix. */
class DelimitedTextTest {
    @TempDir
    Path folder;

    private final List<String> notes = new ArrayList<>();

    @ParameterizedTest
    @ValueSource(
            strings = {
                // NumPy
                "1.500000000000000000e+00 -2.000000000000000000e+00 3.000000000000000076e-05¶4.0e+00 nan inf¶",
                "# a,\"b,c¶# more¶1.5,-2,3e-05¶4,nan,inf¶# end¶",
                // MATLAB and Octave
                "1.5,-2,3e-05¶4,NaN,Inf",
                "   1.5000000e+00  -2.0000000e+00   3.0000000e-05¶   4.0000000e+00             NaN             Inf¶",
                "% saved¶   1.5e+00\t  -2.0e+00\t   3.0e-05\t¶   4.0e+00\t  NaN\t  Inf\t¶",
                "# Created by Octave 9.2.0¶# name: A¶# type: matrix¶# rows: 2¶ 1.5 -2 3e-05¶ 4 NA Inf¶¶¶",
                // R
                "\"\",\"V1\",\"V2\",\"V3\"¶\"1\",1.5,-2,3e-05¶\"2\",4,NA,Inf¶",
                "\"\";\"V1\";\"V2\";\"V3\"¶\"1\";1,5;-2;3e-05¶\"2\";4;NA;Inf¶",
                "\"V1\" \"V2\" \"V3\"¶\"1\" 1.5 -2 3e-05¶\"2\" 4 NA Inf¶",
                "\"1\" 1,5 -2 3e-05¶\"2\" 4 NA Inf¶",
                "\"10\",\"20\",\"30\"¶1.5,-2,3e-05¶4,NA,Inf¶",
                "\"10\" \"20\" \"30\"¶\"1\" 1.5 -2 3e-05¶\"2\" 4 NA Inf¶",
                // pandas
                ",0,1,2¶0,1.5,-2.0,3e-05¶1,4.0,,inf¶",
                "\t0\t1\t2¶7\t1.5\t-2.0\t3e-05¶3\t4.0\t\tinf¶",
                "\"\",\"0\",\"1\",\"2\"¶\"0\",\"1.5\",\"-2.0\",\"3e-05\"¶\"1\",\"4.0\",\"\",\"inf\"¶",
                ",a,b,c¶2024-01-01,1.5,-2.0,3e-05¶2024-01-02,4.0,,inf¶",
                ",a,a,b¶key,x,y,x¶name,,,¶p,1.5,-2.0,3e-05¶q,4.0,,inf¶",
                // Spreadsheets and people
                "\uFEFF1.5,-2,3.00E-05\r¶4,,inf\r¶,,\r¶,,\r¶",
                "1.5,-2,3e-5\r4,,inf\r",
                "sep=;¶1,5;-2;0,00003¶4;;inf¶",
                "Table 1,,,,¶,,,,¶,\"a, b\",\"c¶d\",e,¶,1.5,-2,0.00003,¶,4,,inf,¶,,,,¶Source: a survey,,,,¶",
                "\"1,5\",-2,\"0,00003\"¶4,,inf¶",
                "Table 1¶+1.5 −2 .3D-4¶¶4. nan ∞¶",
                "1.5 | -2 | 3e-5¶4 | NaN | Infinity¶",
                "\"1.5\", \"-2\", \"3e-5\"¶4, N/A, inf¶"
            })
    void readsWhatTheUsualToolsWrite(String text) throws IOException {
        assertMatrix(read(text, ReadOptions.DEFAULT), "1.5 -2 3e-5 / 4 NaN Infinity");
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '`', textBlock = """
            7                          => 7
            0,1,2                      => 0 1 2
            1,2,3¶4,5,6                => 1 2 3 / 4 5 6
            1,5¶2,5                    => 1 5 / 2 5
            0.0,1.0¶1.0,0.0            => 0 1 / 1 0
            1.234,5.678                => 1.234 5.678
            1,234;0,5                  => 1.234 0.5
            1.234;1.234,5              => 1234 1234.5
            "1,234","1,234.5"          => 1234 1234.5
            1'234.5;1\u202F000         => 1234.5 1000
            1,5 200,5                  => 1.5 200.5
            -2.0¶""¶3.0                => -2 / NaN / 3
            a,b¶True,FALSE             => 1 0
            a,b¶1.5,¶2.5,              => 1.5 NaN / 2.5 NaN
            a,b¶,1.5¶,2.5              => NaN 1.5 / NaN 2.5
            ,a,b¶p,,¶q,1,2¶r,,         => NaN NaN / 1 2 / NaN NaN
            "x"¶"1" 1.5¶"2" 4          => 1.5 / 4
            Title,¶,1.5¶,2.5           => 1.5 / 2.5
            1 2¶3 4                    => 1 2 / 3 4
            2 3¶1 2 3¶4 5 6            => 1 2 3 / 4 5 6
            Matrix A¶2 3¶0 1 2¶1 5 6   => 0 1 2 / 1 5 6
            2¶1 2¶3 4                  => 1 2 / 3 4
            1,3¶4,5,6                  => 4 5 6
            2 1¶5¶6                    => 5 / 6
            3 2¶1 2¶3 4                => 3 2 / 1 2 / 3 4
            Kind,X¶Points,2¶x,y¶1,2    => 1 2
            1e-60 -0 3.4028235e38      => 0 -0 3.4028235e38
            """)
    void readsEdgeCases(String text, String expected) throws IOException {
        assertMatrix(read(text, ReadOptions.DEFAULT), expected);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '`', textBlock = """
            0,1,2¶5,6,7                => header  => 5 6 7         => 0 1 2 / 5 6 7
            0¶5¶6                      => header  => 5 / 6         => 0 / 5 / 6
            2019,2020¶5,6              => header  => 5 6           => 2019 2020 / 5 6
            ,4,9¶5,6,7                 => header  => 6 7           => NaN 4 9 / 5 6 7
            n,1,2¶a,5,6                => header  => 5 6           => 1 2 / 5 6
            2 2¶1 2¶3 4                => header  => 1 2 / 3 4     => 2 2 / 1 2 / 3 4
            2¶5¶6                      => header  => 5 / 6         => 2 / 5 / 6
            2,3,¶1,2,3¶4,5,6           => header  => 1 2 3 / 4 5 6 => 2 3 NaN / 1 2 3 / 4 5 6
            3 3 2¶1 1 5¶2 2 7          => header  => 1 1 5 / 2 2 7 => 3 3 2 / 1 1 5 / 2 2 7
            0,1.5¶1,2.5                => index   => 1.5 / 2.5     => 0 1.5 / 1 2.5
            id,0,1¶0,5,6¶1,7,8         => index   => 5 6 / 7 8     => 0 5 6 / 1 7 8
            ID,a¶17,5¶42,6             => index   => 5 / 6         => 17 5 / 42 6
            `#,a¶1,5¶2,6`              => index   => 5 / 6         => 1 5 / 2 6
            V1 V2¶1 5 6¶2 7 8          => index   => 5 6 / 7 8     => 1 5 6 / 2 7 8
            1,234;5                    => decimal => 1.234 5       => 1234 5
            1.234;5                    => decimal => 1234 5        => 1.234 5
            "1,234",5                  => decimal => 1.234 5       => 1234 5
            x¶3,5¶2,25                 => decimal => 3.5 / 2.25    => 3 5 / 2 25
            3,05¶2,25                  => decimal => 3.05 / 2.25   => 3 5 / 2 25
            """)
    void asksWhereThereAreTwoReadings(String text, String option, String ifYes, String ifNo) throws IOException {
        assertThatThrownBy(() -> read(text, ReadOptions.DEFAULT))
                .isInstanceOf(BadInputException.class)
                .hasMessageContainingAll("m.csv, line ", "--" + option);
        assertMatrix(read(text, answer(option, true)), ifYes);
        assertMatrix(read(text, answer(option, false)), ifNo);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '`', textBlock = """
            1,2,3¶4,5                  => line 2: the row has 2 cells, but line 1 has 3
            1,2¶4,5,6                  => line 2: the row has 3 cells, but line 1 has 2
            a,1,5¶b,3,4¶c,5,6,7        => line 3: the row has 4 cells
            1,5¶2¶3,5                  => --decimal comma
            1,2¶-                      => line 2, column 1: '-' is not a number
            1,2¶3,4x                   => line 2, column 2: '4x' is not a number
            1,2x¶3,4                   => line 1, column 2: '2x' is not a number
            l,2¶3,4¶5,6                => line 1, column 1: 'l' is not a number
            x,2¶y,4¶5.5,6              => line 1, column 1: 'x' is not a number
            1,2¶3,1f                   => '1f' is not a number
            1,2¶3,0x1p3                => '0x1p3' is not a number
            1,2¶#DIV/0!,4¶5,6          => line 2, column 1: '#DIV/0!'
            `#N/A,#N/A¶3,4`            => line 1, column 1: '#N/A'
            ,a,b¶alpha,#DIV/0!,2¶beta,3,4       => line 2, column 2: '#DIV/0!' is not a number. Correct or remove it.
            ,a,b¶p,1,oops¶q,#N/A,2¶r,3,4        => line 2, column 3: 'oops' is not a number. Correct or remove it.
            ,a,b¶p,#N/A,#N/A¶q,#N/A,#N/A        => line 2, column 2: '#N/A'
            3 3¶1 2 3¶4 5 6                     => If line 1 holds sizes, they do not match
            A = [1 2 3¶and then¶4 5 6           => line 1, column 1: 'A'
            Columns 1 through 3¶4 5 6¶7 8 9     => line 1, column 1: 'Columns'
            p edge 3 2¶e 1 2¶e 2 3              => line 1, column 2: 'edge'
            a¶b¶c¶d¶e¶f¶g¶h¶i¶j¶k¶1 2           => after 11 lines of text
            Title¶%%MatrixMarket matrix¶1 1 5   => line 2: a Matrix Market banner
            $5,2¶$6,4                  => currency signs
            (1+2j) (3+4j)              => Save real numbers
            1,2¶3,-1e39                => line 2, column 2: '-1e39' overflows float32
            1,5;2¶3.5;4                => different decimal marks
            1,2¶,¶3,4                  => line 2: a row of empty cells
            1,,2¶3,,4                  => column 2 is empty
            a,b¶1,2¶a,b¶3,4            => line 3: 'a b' stands among the values
            a,5,2¶b,3,9¶Total,8,11     => line 3, column 1: 'Total' looks like a row of sums
            1,2¶"3,4¶5,6               => line 2
            1 2¶"3"4 5                 => line 2
            a,b                        => does not begin with rows of numbers
            `# Created by Octave¶# type: diagonal matrix¶1¶1` => line 2: Octave
            `# Created by Octave¶# name: A¶1¶# name: B¶2`     => line 4: Octave
            """)
    void refusesWithThePlaceAndTheCause(String text, String message) {
        assertThatThrownBy(() -> read(text, ReadOptions.DEFAULT))
                .isInstanceOf(BadInputException.class)
                .hasMessageContainingAll("m.csv", message);
    }

    @Test
    void headerYesDropsNoRowOfValuesUnderAHeader() {
        assertThatThrownBy(() -> read(",a,b¶alpha,#DIV/0!,2¶beta,3,4", answer("header", true)))
                .hasMessageContaining("line 2, column 2");
    }

    @Test
    void aLineOfSizesIsCheckedAgainstRowsFarBelowTheSample() throws IOException {
        assertThat(read("1000 3¶" + "1 2 3¶".repeat(1000), ReadOptions.DEFAULT).rows())
                .isEqualTo(1000);
        assertThat(notes).singleElement().asString().endsWith("skipped the sizes on line 1.");
        assertThatThrownBy(() -> read("1000 3¶" + "1 2 3¶".repeat(999), ReadOptions.DEFAULT))
                .hasMessageContaining("they do not match");
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '`', textBlock = """
            1e-50 1            => 1 value below 1.2e-38 underflowed ('1e-50' on line 1 became 0)
            1 1¶-1e-400 1e-60  => 2 values below 1.2e-38 underflowed ('-1e-400' on line 2
            16777217 5         => 1 whole number beyond 16,777,216 changed ('16777217' on line 1 became 16777216)
            """)
    void saysWhatFloat32Lost(String text, String warning) throws IOException {
        read(text, ReadOptions.DEFAULT);

        assertThat(notes).singleElement().asString().contains(warning);
    }

    @Test
    void ordinaryRoundingIsNotRemarkedOn() throws IOException {
        read("0.1 1e12 1e30 1.4E-45 1.2345678E10 0.000 16777216", ReadOptions.DEFAULT);

        assertThat(notes).isEmpty();
    }

    @Test
    void notesAllThatItSkipsOrFills() throws IOException {
        read("Title;;¶;a;b¶p;1,5;¶q;2;3¶", ReadOptions.DEFAULT);
        read("1,2¶3,nan¶", ReadOptions.DEFAULT);

        assertThat(notes)
                .containsExactly(folder.resolve("m.csv") + ": skipped 1 title line, the header on line 2, the row names"
                        + " in column 1; read commas as decimal marks; read 1 missing value as NaN.");
    }

    @Test
    void heedsRowsFarBelowThoseThatItSampled() throws IOException {
        String many = "1,234;5¶".repeat(1000);

        assertThat(read(many + "0,5;5", ReadOptions.DEFAULT).get(0, 0)).isEqualTo(1.234f);
        assertThat(read(many + "0.5;5", ReadOptions.DEFAULT).get(0, 0)).isEqualTo(1234f);
        assertThatThrownBy(() -> read(many + "5", ReadOptions.DEFAULT)).hasMessageContaining("line 1001");
    }

    @Test
    void labelsNeedNotBeUtf8() throws IOException {
        Path file = Files.writeString(folder.resolve("m.csv"), "Größe;Maß\n1,5;2\n", ISO_8859_1);

        assertMatrix(MatrixFiles.read(file), "1.5 2");
    }

    static void assertMatrix(Matrix matrix, String expected) {
        List<String> rows = List.of(expected.split(" / ", -1));
        String[] cells = String.join(" ", rows).split(" ", -1);
        float[] values = new float[cells.length];
        for (int i = 0; i < cells.length; i++) {
            values[i] = Float.parseFloat(cells[i]);
        }
        assertThat(matrix.rows()).isEqualTo(rows.size());
        assertThat(matrix.values()).isEqualTo(values);
    }

    private static ReadOptions answer(String option, boolean yes) {
        return switch (option) {
            case "header" -> ReadOptions.DEFAULT.withHeader(yes ? Labels.YES : Labels.NO);
            case "index" -> ReadOptions.DEFAULT.withIndex(yes ? Labels.YES : Labels.NO);
            default -> ReadOptions.DEFAULT.withDecimal(yes ? Decimal.COMMA : Decimal.POINT);
        };
    }

    private Matrix read(String text, ReadOptions options) throws IOException {
        Path file = Files.writeString(folder.resolve("m.csv"), text.replace('¶', '\n'));
        return MatrixFiles.read(file, options, notes::add);
    }
}
