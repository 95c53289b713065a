package gradus.core.ep;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertEquals;

import gradus.core.BadInputException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class NumberFormatsTest {
    private final RowKernels kernels = new RowKernels();

    @Test
    void everyBf16CodeSurvivesAndItsNeighbourhoodRoundsToNearestEven() {
        for (int code = 0; code < 1 << 16; code++) {
            float value = Bf16.decode((short) code);
            assertEquals(Float.isNaN(value) ? Bf16.NAN : (short) code, Bf16.encode(value));
            if (Float.isFinite(value)) {
                int halfway = (code << 16) + 0x8000;
                assertEquals((short) code, Bf16.encode(Float.intBitsToFloat(halfway - 1)));
                assertEquals((short) (code + (code & 1)), Bf16.encode(Float.intBitsToFloat(halfway)));
                assertEquals((short) (code + 1), Bf16.encode(Float.intBitsToFloat(halfway + 1)));
            }
        }
        assertThat(Bf16.encode(Float.intBitsToFloat(0x7F800001))).isEqualTo(Bf16.NAN);
    }

    @Test
    void everyFp8CodeHasItsValueAndItsNeighbourhoodRoundsToNearestEven() {
        for (int code = 0; code < 0x7F; code++) {
            float value = (float) (code < 8 ? code / 512.0 : (1 + code % 8 / 8.0) * Math.pow(2, (code >> 3) - 7));
            assertEquals(value, Fp8.decode((byte) code));
            assertEquals(-value, Fp8.decode((byte) (code | 0x80)));
            assertEquals((byte) code, Fp8.encode(value));
            assertEquals((byte) (code | 0x80), Fp8.encode(-value));
            if (code < 0x7E) {
                float halfway = (value + Fp8.decode((byte) (code + 1))) / 2;
                assertEquals(code, Fp8.encode(Math.nextDown(halfway)));
                assertEquals(code + (code & 1), Fp8.encode(halfway));
                assertEquals(code + 1, Fp8.encode(Math.nextUp(halfway)));
            }
        }
        assertThat(Fp8.decode((byte) 0x7F)).isNaN();
        assertThat(Fp8.decode((byte) 0xFF)).isNaN();
        assertThat(Fp8.encode(Float.NaN)).isEqualTo(Fp8.NAN);
        assertThat(Fp8.decode(Fp8.encode(Float.NEGATIVE_INFINITY))).isEqualTo(-448f);
    }

    @Test
    void fp8GroupsMatchDeepEp() {
        Rows group = Rows.of(4, 3, 1, -0.5f, 0);
        Rows plain = cast(group, RowFormat.FP8), rounded = cast(group, RowFormat.FP8_ROUNDED);
        assertThat(Float.floatToIntBits(plain.scale(0, 0))).isEqualTo(0x3BDB6DB8);
        assertThat(plain.memory().asSlice(0, 4).toArray(JAVA_BYTE)).containsExactly(0x7E, 0x71, 0xE9, 0);
        assertThat(rounded.scale(0, 0)).isEqualTo(0x1p-7f);
        assertThat(rounded.memory().asSlice(0, 4).toArray(JAVA_BYTE)).containsExactly(0x7C, 0x70, 0xE8, 0);
    }

    @Test
    void ue8m0ScalesAreUnsignedBytes() {
        Rows packed = cast(fourGroups(), RowFormat.FP8_UE8M0);
        assertThat(packed.memory().get(JAVA_INT_UNALIGNED, 512)).isEqualTo(0x807F6978);
        assertThat(IntStream.range(0, 4).mapToObj(group -> packed.get(0, 128 * group)))
                .containsExactly(3f, 0f, 448f, 448f);
    }

    @ParameterizedTest
    @EnumSource(names = {"FP8", "FP8_ROUNDED", "FP8_UE8M0"})
    void nanHarmsNoNeighbourAndInfinityOnlyItsGroup(RowFormat format) {
        Rows rows = fourGroups();
        float[] expected = cast(rows, format).toFloats();
        rows.set(0, 5, Float.NaN);
        expected[5] = Float.NaN;
        assertThat(cast(rows, format).toFloats()).isEqualTo(expected);
        rows.set(0, 5, Float.POSITIVE_INFINITY);
        Arrays.fill(expected, 0, 128, Float.NaN);
        assertThat(cast(rows, format).toFloats()).isEqualTo(expected);
    }

    @Test
    void castsRefuseWhatTheyCannotDo() {
        Rows fp8 = cast(Rows.zeros(1, 4), RowFormat.FP8);
        assertThatThrownBy(() -> cast(fp8, RowFormat.FP8_UE8M0)).isInstanceOf(BadInputException.class);
        assertThatThrownBy(() -> kernels.cast(fp8, Rows.zeros(1, 5))).isInstanceOf(BadInputException.class);
        assertThatThrownBy(() -> kernels.cast(fp8, Rows.zeros(2, 4))).isInstanceOf(BadInputException.class);
    }

    @Test
    void aSumRoundsOnceAndStartsAfresh() {
        Rows terms = Rows.of(1, 256, 1), out = Rows.of(1, 7, 7);
        RowSum sum = kernels.newSum(1);
        sum.add(terms, 0, 1).add(terms, 1, 1).add(terms, 1, 1).writeTo(out, 0);
        sum.writeTo(out, 1);
        assertThat(out.toFloats()).containsExactly(258, 0);
    }

    @Test
    void logFmtCodesAndPackingMatchDeepEp() {
        assertThat(logFmtCodes(0.5f, 0.25f, -0.125f, 0x1p-11f)).containsExactly(511, 460, -409, 1);
        assertThat(logFmtCodes(0.5f, 0.25f, -0.125f, 0)).containsExactly(511, 495, -479, 0);
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 17, 128, 700, 2048})
    void logFmtStaysWithinItsError(int hidden) {
        SplittableRandom random = new SplittableRandom(hidden);
        Rows row = Rows.zeros(1, hidden), back = Rows.zeros(1, hidden);
        for (int i = 0; i < hidden; i++) {
            row.set(0, i, (float) Math.pow(2, random.nextDouble(-31, -0.1)) * (random.nextBoolean() ? 1 : -1));
        }
        MemorySegment message = Arena.ofAuto().allocate(LogFmt.maxBytes(hidden));
        LogFmt codec = kernels.newLogFmt(hidden);
        assertThat(codec.encode(row, 0, message, 0))
                .isEqualTo(4L * Math.ceilDiv(hidden, 128) + 20L * Math.ceilDiv(hidden, 16));
        codec.decode(message, 0, back, 0);
        for (int i = 0; i < hidden; i++) {
            assertEquals(1, back.get(0, i) / row.get(0, i), 0.022 + 0x1p-8);
        }
    }

    @ParameterizedTest
    @ValueSource(floats = {0, 0.25f, 1, Float.POSITIVE_INFINITY})
    void oneUnfitGroupKeepsItsWholeBlockInBf16(float filler) {
        Rows row = Rows.zeros(1, 2048), back = Rows.zeros(1, 2048);
        for (int i = 0; i < 2048; i++) {
            row.set(0, i, i < 128 ? filler : 0.9f / (1 + i % 100));
        }
        MemorySegment message = Arena.ofAuto().allocate(LogFmt.maxBytes(2048));
        assertThat(kernels.newLogFmt(2048).encode(row, 0, message, 0)).isEqualTo(64 + 2048 + 1280);
        kernels.newLogFmt(2048).decode(message, 0, back, 0);
        assertThat(back.memory().mismatch(row.memory())).isGreaterThanOrEqualTo(2048);
    }

    /** The signed codes of a group that repeats four values, read from the last four of a pack by the format's rule. */
    private int[] logFmtCodes(float... four) {
        Rows row = Rows.zeros(1, 128);
        IntStream.range(0, 128).forEach(i -> row.set(0, i, four[i % 4]));
        MemorySegment message = Arena.ofAuto().allocate(LogFmt.maxBytes(128));
        kernels.newLogFmt(128).encode(row, 0, message, 0);
        byte[] bigEndian = new byte[20];
        IntStream.range(0, 20).forEach(i -> bigEndian[19 - i] = message.get(JAVA_BYTE, 4 + i));
        BigInteger pack = new BigInteger(1, bigEndian);
        return IntStream.range(12, 16)
                .map(j -> (pack.shiftRight(9 * j).intValue() & 511) * (pack.testBit(144 + j) ? -1 : 1))
                .toArray();
    }

    private static Rows fourGroups() {
        Rows rows = Rows.zeros(1, 512);
        rows.set(0, 0, 3);
        rows.set(0, 256, 448);
        rows.set(0, 384, 450);
        return rows;
    }

    private Rows cast(Rows from, RowFormat format) {
        Rows to = Rows.allocate(Arena.ofAuto(), from.count(), from.hidden(), format);
        kernels.cast(from, to);
        return to;
    }
}
