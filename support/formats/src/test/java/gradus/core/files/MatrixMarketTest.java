package gradus.core.files;

import static gradus.core.files.DelimitedTextTest.assertMatrix;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gradus.core.BadInputException;
import gradus.core.matmul.Matrix;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** In the tables, ¶ ends a line of the file, and / ends a row of the expected matrix. */
class MatrixMarketTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", textBlock = """
            array real general¶% a "comment¶¶2 3¶1¶4¶2¶5¶3¶6¶          => 1 2 3 / 4 5 6
            ARRAY Real General¶1 3¶1.5D+01¶ -inf ¶nan                  => 15 -Infinity NaN
            array integer symmetric¶3 3¶1¶2¶3¶4¶5¶6                    => 1 2 3 / 2 4 5 / 3 5 6
            array real skew-symmetric¶3 3¶1¶0¶3                        => 0 -1 0 / 1 0 -3 / 0 3 0
            coordinate real general¶2 3 3¶1 3 1.5¶ 2\t1  4¶1 3 2       => 0 0 3.5 / 4 0 0
            coordinate real general¶1 2 0                              => 0 0
            coordinate pattern symmetric¶2 2 2¶1 1¶2 1                 => 1 1 / 1 0
            coordinate real symmetric¶2 2 2¶1 2 5¶2 2 7                => 0 5 / 5 7
            coordinate integer skew-symmetric¶2 2 2¶2 1 5¶2 1 1        => 0 -6 / 6 0
            """)
    void readsEveryRealKind(String text, String expected) throws IOException {
        assertMatrix(read(text), expected);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '`', textBlock = """
            array complex general¶1 1¶1 2                      => complex numbers
            array pattern general¶1 1¶1                        => line 1: the Matrix Market banner
            sparse real general¶1 1¶1                          => line 1: the Matrix Market banner
            array real general                                 => ends before its line of sizes
            array real general¶2 2¶1¶2¶3                       => ends after line 5, with 3 of its 4 entries
            array real general¶40000 40000¶1                   => line 2: the file is truncated
            array real general¶1 1¶1¶2                         => line 4: the file has more than the 1 entries
            array real general¶2 2¶1 2¶3 4                     => line 3: expected one value
            array real general¶1 1¶1,500                       => line 3, column 1: '1,500' is not a number
            array real general¶1 1¶1D39                        => line 3, column 1: '1D39' overflows
            array real general¶-1 1                            => '-1' is not a possible size
            array real symmetric¶2 3                           => must be square
            coordinate real general¶0 3 0                      => is 0x3
            coordinate real general¶99999999999 99999999999 0  => holds at most
            coordinate real general¶2 2 2¶1 1 5¶2 2            => line 4: expected a row, a column and a value
            coordinate real general¶2 2 1¶0 1 5                => line 3, column 1: '0' is out of range
            coordinate real general¶2 2 1¶1 3 5                => line 3, column 2: '3' is out of range
            coordinate real general¶1 1 2¶1 1 3e38¶1 1 3e38    => line 4: the sum
            coordinate real symmetric¶2 2 2¶2 1 5¶1 2 5        => line 4: a symmetric file lists one triangle
            coordinate real skew-symmetric¶2 2 1¶1 1 5         => zeros on its diagonal
            """)
    void refusesWithThePlaceAndTheCause(String text, String message) {
        assertThatThrownBy(() -> read(text))
                .isInstanceOf(BadInputException.class)
                .hasMessageContainingAll("m.txt", message);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '`', textBlock = """
            % saved¶¶%%MatrixMarket matrix coordinate real general¶2 2 1¶2 1 5   => 0 0 / 5 0
            `# saved¶%%MatrixMarket matrix array real general¶1 2¶3¶4`           => 3 4
            %%MatrixMarket vector array real general¶2¶3¶4                       => 3 / 4
            %%MatrixMarket vector coordinate real general¶3 1¶2 7                => 0 / 7 / 0
            """)
    void readsVectorsAndBannersBelowComments(String text, String expected) throws IOException {
        assertMatrix(MatrixFiles.read(Files.writeString(folder.resolve("m.txt"), text.replace('¶', '\n'))), expected);
    }

    private Matrix read(String text) throws IOException {
        String whole = "%%MatrixMarket matrix " + text.replace('¶', '\n');
        return MatrixFiles.read(Files.writeString(folder.resolve("m.txt"), whole));
    }
}
