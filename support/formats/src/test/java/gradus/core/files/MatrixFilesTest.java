package gradus.core.files;

import static gradus.core.files.DelimitedTextTest.assertMatrix;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gradus.core.BadInputException;
import gradus.core.files.ReadOptions.Decimal;
import gradus.core.files.ReadOptions.Labels;
import gradus.core.matmul.Matrix;
import gradus.formats.npy.NpyWriter;
import gradus.platform.AtomicFile;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MatrixFilesTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({"c.npy, 401, 331", "c.csv, 101, 67", "C.CSV, 1, 9", "c.csv, 9, 1"})
    void everyFloatSurvivesWritingAndReading(String name, int rows, int cols) {
        float[] values = new float[rows * cols];
        var random = new Random(1);
        for (int i = 0; i < values.length; i++) {
            values[i] = Float.intBitsToFloat(random.nextInt());
        }
        float[] special = {0, 1, 2, -0f, Float.NaN, Float.NEGATIVE_INFINITY, Float.MIN_VALUE, Float.MAX_VALUE, 1.234f};
        System.arraycopy(special, 0, values, 0, special.length);

        MatrixFiles.write(new Matrix(rows, cols, values), folder.resolve(name));
        Matrix read = MatrixFiles.read(folder.resolve(name));

        assertThat(read.rows()).isEqualTo(rows);
        assertThat(read.values()).isEqualTo(values);
    }

    @Test
    void oneDimensionIsAColumnOrARow() {
        Path file = folder.resolve("v.npy");
        AtomicFile.write(file, NpyWriter.content(new float[] {1, 2}, 2));
        List<String> notes = new ArrayList<>();

        assertMatrix(MatrixFiles.read(file), "1 / 2");
        assertMatrix(
                MatrixFiles.read(file, new ReadOptions(Labels.AUTO, Labels.AUTO, Decimal.AUTO, true), notes::add),
                "1 2");
        assertThat(notes).containsExactly(file + ": read its one dimension as a row.");
    }

    @ParameterizedTest
    @CsvSource({
        "a.npz, 'PK\3\4....a.npy', .npz archive",
        "a.xlsx, 'PK\3\4....xl/', workbook",
        "a.mat, MATLAB 5.0 MAT-file, writematrix",
        "a.mtx.gz, '\37\213', truncated or damaged",
        "a.mtx.xz, '\3757zXZ', compressed",
        "a.zip, 'PK\3\4....a.mtx', zip archive. Unpack it",
        "a.pt, 'PK\3\4....a/data.pkl', PyTorch",
        "a.pkl, '\200\4x', pickle",
        "a.bin, '1,2\1\2x', binary",
        "a.csv, '', is empty",
        "a.npy, '1,2', does not begin as a .npy file",
        "a.mtx, 1 1 1, banner is missing"
    })
    void namesOtherKindsOfFile(String name, String bytes, String cause) throws IOException {
        assertRefused(Files.writeString(folder.resolve(name), bytes, ISO_8859_1), cause);
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-16", "UTF-16LE", "UTF-16BE"})
    void namesUtf16(String charset) throws IOException {
        assertRefused(Files.writeString(folder.resolve("a.txt"), "1\t2\n", Charset.forName(charset)), "UTF-16");
    }

    @ParameterizedTest
    @ValueSource(strings = {"%%MatrixMarket matrix coordinate real general\n1 2 1\n1 2 5\n", "a,b\n0,5\n"})
    void readsGzippedText(String text) throws IOException {
        assertMatrix(MatrixFiles.read(gzip(text)), "0 5");
    }

    @Test
    void namesWhatElseIsGzipped() throws IOException {
        assertRefused(gzip("a/".repeat(128) + "\0ustar\0"), "tar archive. Unpack it");
        assertRefused(gzip("\223NUMPY\1\0"), "is compressed. Unpack it");

        Path cut = gzip("1.5,2.5\n".repeat(10_000));
        assertRefused(
                Files.write(cut, Arrays.copyOf(Files.readAllBytes(cut), (int) Files.size(cut) - 12)), "truncated");
    }

    private Path gzip(String bytes) throws IOException {
        Path file = folder.resolve("m.gz");
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(file))) {
            out.write(bytes.getBytes(ISO_8859_1));
        }
        return file;
    }

    @Test
    void refusesThreeDimensions() throws IOException {
        Path file = folder.resolve("a.npy");
        AtomicFile.write(file, NpyWriter.content(new float[1], 1, 1));
        Files.writeString(file, Files.readString(file, ISO_8859_1).replace("(1, 1), }  ", "(1,1, 1), }"), ISO_8859_1);

        assertRefused(file, "has 3 dimensions, (1, 1, 1), but a matrix has 2");
    }

    @Test
    void refusesWhatIsNotAFile() {
        assertRefused(folder, "is a folder");
        assertRefused(folder.resolve("absent.csv"), "no such file");
    }

    @ParameterizedTest
    @CsvSource({"c.txt, End it with .npy or .csv", "absent/c.npy, there is no folder", "., is a folder"})
    void refusesAnOutputThatCannotBeWritten(String name, String cause) {
        assertThatThrownBy(() -> MatrixFiles.requireWritable(folder.resolve(name)))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining(cause);
        assertThat(folder).isEmptyDirectory();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Title,,\n,a,b\np,1.5,\"2\"\nq,3,4\n,,\n",
                "\"V1\" \"V2\"\n\"1\" 1,5 NA\n\"2\" 3 4\n",
                "0;1\n2;3\n",
                "%%MatrixMarket matrix coordinate real symmetric\n3 3 2\n2 1 5\n3 3 1e1\n"
            })
    void damagedTextIsReadOrRefusedButNeverCrashes(String sound) throws IOException {
        String noise = ",,;; \t\n\n\"#%-.e01x";
        var random = new Random(1);
        Path file = folder.resolve("m.txt");
        for (int trial = 0; trial < 250; trial++) {
            var text = new StringBuilder(sound);
            for (int edits = 1 + random.nextInt(4); edits > 0; edits--) {
                int at = random.nextInt(text.length() + 1);
                text.replace(at, at + random.nextInt(4), String.valueOf(noise.charAt(random.nextInt(noise.length()))));
            }
            Files.writeString(file, text);
            assertThatCode(() -> readOrRefuse(file)).as("%s", text).doesNotThrowAnyException();
        }
    }

    private static void readOrRefuse(Path file) {
        try {
            MatrixFiles.read(file);
        } catch (BadInputException refusal) {
            assertThat(refusal).hasMessageStartingWith(file.toString());
        }
    }

    private static void assertRefused(Path file, String cause) {
        assertThatThrownBy(() -> MatrixFiles.read(file))
                .isInstanceOf(BadInputException.class)
                .hasMessageContainingAll(file.toString(), cause);
    }
}
