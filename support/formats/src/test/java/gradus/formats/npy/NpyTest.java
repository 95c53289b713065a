package gradus.formats.npy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gradus.core.BadInputException;
import gradus.formats.RoundingLoss;
import gradus.platform.AtomicFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NpyTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({
        "|b1, 01, 1",
        "|i1, fe, -2",
        "|u1, fe, 254",
        "<i2, feff, -2",
        ">u2, fffe, 65534",
        ">i4, fffffffe, -2",
        "<u4, 00000080, 2147483648",
        "<i8, feffffffffffffff, -2",
        ">u8, 8000008000000001, 0x1.000002p63",
        "<f2, 00be, -1.5",
        "<V2, 8040, 4",
        "|V2, c0bf, -1.5",
        "<f4, 0000c03f, 1.5",
        ">f4, 3fc00000, 1.5",
        ">f8, 3fb999999999999a, 0.1",
        ">f8, fff0000000000000, -Infinity"
    })
    void readsEveryRealDtype(String dtype, String hex, String expected) throws IOException {
        float[] value = new float[1];
        open(1, "'" + dtype + "'", false, "(1,)", HexFormat.of().parseHex(hex)).read(value);

        assertThat(value).containsExactly(Float.parseFloat(expected));
    }

    @ParameterizedTest
    @CsvSource({"1, 2, 3", "2, 401, 331", "3, 140000, 2", "1, 2, 70000"})
    void readsFortranOrderAcrossChunks(int version, int rows, int cols) throws IOException {
        ByteBuffer data = ByteBuffer.allocate(rows * cols * Long.BYTES);
        for (int i = 0; i < rows * cols; i++) {
            data.putLong((long) (i % rows) * cols + i / rows);
        }
        int[] values = new int[rows * cols];
        open(version, "'>i8'", true, "(" + rows + "L, " + cols + "L)", data.array())
                .read(values);

        assertThat(values).isEqualTo(IntStream.range(0, rows * cols).toArray());
    }

    @Test
    void writesWhatNumPyWrites() throws IOException {
        Path file = folder.resolve("a.npy");
        AtomicFile.write(file, NpyWriter.content(new float[] {1.5f, -2}, 1, 2));

        String header = "{'descr': '<f4', 'fortran_order': False, 'shape': (1, 2), }";
        assertThat(Files.readString(file, ISO_8859_1))
                .isEqualTo("\223NUMPY\1\0v\0" + header + " ".repeat(58) + "\n\0\0\300\77\0\0\0\300");
    }

    @Test
    void keepsIntegersAndEmptyArrays() {
        Path file = folder.resolve("a.npy");
        int[] values = new int[2];
        AtomicFile.write(file, NpyWriter.content(new int[] {-1, Integer.MAX_VALUE}, 2));
        new NpyReader(file).read(values);
        assertThat(values).containsExactly(-1, Integer.MAX_VALUE);

        AtomicFile.write(file, NpyWriter.content(new float[0], 0, 7));
        var empty = new NpyReader(file);
        empty.read(new float[0]);
        assertThat(empty.shape()).containsExactly(0L, 7L);
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '`', textBlock = """
            '<c8';          (1,);       8;  complex numbers
            '|O';           (1,);       8;  Python objects
            '<U2';          (1,);       8;  strings
            '|V3';          (1,);       3;  unsupported dtype '|V3'
            [('x', '<f4')]; (1,);       4;  structured array
            '<f4';          ();         4;  scalar
            '<f4';          (-1, 1);    4;  no valid shape
            '<f4';          (2, 2);     15; is truncated: its shape (2, 2) needs 16 bytes of values, but it has 15
            '<f4';          (2, 2);     17; is too long
            '<f4';          (4294967296, 4294967296); 0; needs 73,786,976,294,838,206,464 bytes
            """)
    void refusesFromTheHeaderAlone(String dtype, String shape, int bytes, String cause) {
        assertThatThrownBy(() -> open(1, dtype, false, shape, new byte[bytes]))
                .isInstanceOf(BadInputException.class)
                .hasMessageContainingAll("a.npy", cause);
    }

    @ParameterizedTest
    @ValueSource(ints = {6, 9, 12, 127})
    void refusesAHeaderThatIsCutShort(int length) throws IOException {
        Path file = folder.resolve("a.npy");
        AtomicFile.write(file, NpyWriter.content(new float[1], 1));
        Files.write(file, Arrays.copyOf(Files.readAllBytes(file), length));

        assertThatThrownBy(() -> new NpyReader(file)).hasMessageContaining("cut short");
    }

    @Test
    void refusesValuesThatDoNotFit() throws IOException {
        byte[] data = ByteBuffer.allocate(32).putDouble(8, 1e39).array();

        NpyReader doubles = open(1, "'>f8'", true, "(2, 2)", data);
        assertThatThrownBy(() -> doubles.read(new float[4])).hasMessageContaining("1.0E39 at [1, 0]");
        assertThatThrownBy(() -> doubles.read(new int[4])).hasMessageContaining("integers are needed");

        NpyReader longs = open(1, "'>i8'", false, "(2, 2)", data);
        assertThatThrownBy(() -> longs.read(new int[4])).hasMessageContaining("[0, 1], which overflows a 32-bit");
    }

    @Test
    void readsThreeDimensionsInFortranOrder() throws IOException {
        int[] values = new int[12];
        open(1, "'|i1'", true, "(2, 3, 2)", new byte[] {0, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 11})
                .read(values);

        assertThat(values).isEqualTo(IntStream.range(0, 12).toArray());
    }

    @ParameterizedTest
    @CsvSource({
        ">i8, 0000000001000001, 1, 0, 16777217 at [0] became 16777216",
        ">i8, 1000000000000001, 1, 0, 1152921504606846977 at [0]",
        ">i8, 8000000000000000, 0, 0, ''",
        ">i4, ff000000, 0, 0, ''",
        ">f8, 358dee7a4ad4b81f, 0, 1, 1.0E-50 at [0] became 0",
        ">f8, 4170000010000000, 1, 0, became 16777216",
        ">f8, 3fb999999999999a, 0, 0, ''"
    })
    void countsWhatFloat32Loses(String dtype, String hex, long whole, long underflows, String example)
            throws IOException {
        var loss = new RoundingLoss(folder);
        open(1, "'" + dtype + "'", false, "(1,)", HexFormat.of().parseHex(hex)).read(new float[1], loss);

        assertThat(loss.warning().orElse("").contains(": 1 whole number ")).isEqualTo(whole == 1);
        assertThat(loss.warning().orElse("").contains(": 1 value below ")).isEqualTo(underflows == 1);
        assertThat(loss.warning().isPresent()).isEqualTo(whole + underflows > 0);
        assertThat(loss.warning().orElse("")).contains(example);
    }

    private NpyReader open(int version, String dtype, boolean fortran, String shape, byte[] data) throws IOException {
        String header = "{'descr': %s, 'fortran_order': %s, 'shape': %s, }\n"
                .formatted(dtype, fortran ? "True" : "False", shape);
        int lengthBytes = version == 1 ? 2 : 4;
        ByteBuffer bytes = ByteBuffer.allocate(8 + lengthBytes + header.length() + data.length)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put("\223NUMPY".getBytes(ISO_8859_1))
                .putShort((short) version)
                .putInt(8, header.length())
                .position(8 + lengthBytes)
                .put(header.getBytes(ISO_8859_1))
                .put(data);
        return new NpyReader(Files.write(folder.resolve("a.npy"), bytes.array()));
    }
}
