package gradus.formats.batch;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gradus.core.ep.Rows;
import gradus.core.ep.inputs.BalancedBatch;
import gradus.formats.npy.NpyWriter;
import gradus.platform.AtomicFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BatchFolderTest {
    /** Two BF16 values, 4 and 4. */
    private static final int[] FOURS = {0x40804080};

    @TempDir
    Path folder;

    @BeforeEach
    void oneToken() throws IOException {
        Path rank = Files.createDirectory(folder.resolve("rank0"));
        AtomicFile.write(rank.resolve("x.npy"), NpyWriter.content(FOURS, 1, 1));
        AtomicFile.write(rank.resolve("topk_idx.npy"), NpyWriter.content(new int[] {0}, 1, 1));
        AtomicFile.write(rank.resolve("topk_weights.npy"), NpyWriter.content(new float[] {1}, 1, 1));
    }

    @Test
    void readsBf16AsNumPySavesIt() throws IOException {
        editHeader("x.npy", "<i4", "<V2");
        editHeader("x.npy", "(1, 1)", "(1, 2)");
        Rows tokens = Rows.zeros(1, 2);

        BatchFolder.open(folder, 1).fill(0, tokens);
        assertThat(tokens.toFloats()).containsExactly(4, 4);
    }

    @ParameterizedTest
    @ValueSource(strings = {"<i2", "<u2"})
    void refusesIntegersThatMayBeBf16Bits(String dtype) throws IOException {
        editHeader("x.npy", "<i4", dtype);
        editHeader("x.npy", "(1, 1)", "(1, 2)");

        assertThatThrownBy(() -> BatchFolder.open(folder, 1)).hasMessageContainingAll("x.npy", "raw bits of BF16");
    }

    @Test
    void advisesTheRightSliceOfALogOfAllLayers() throws IOException {
        editHeader("topk_idx.npy", "(1, 1), }  ", "(1,1, 1), }");

        assertThatThrownBy(() -> BatchFolder.open(folder, 1)).hasMessageContainingAll("3 dimensions", "a[:, layer]");
    }

    @Test
    void saysWhatTheTokensLost() {
        assertThat(BatchFolder.open(folder, 1).losses()).isEmpty();

        AtomicFile.write(folder.resolve("rank0/x.npy"), NpyWriter.content(new int[] {16_777_217}, 1, 1));
        assertThat(BatchFolder.open(folder, 1).losses())
                .singleElement()
                .asString()
                .contains("x.npy", "became 16777216");

        AtomicFile.write(folder.resolve("rank0/x.npy"), NpyWriter.content(new float[] {Float.MAX_VALUE}, 1, 1));
        assertThat(BatchFolder.open(folder, 1).losses())
                .singleElement()
                .asString()
                .contains("infinite in BF16");
        assertThat(BalancedBatch.of(BatchFolder.open(folder, 1), 0).losses()).hasSize(1);
    }

    private void editHeader(String name, String from, String to) throws IOException {
        Path file = folder.resolve("rank0").resolve(name);
        Files.writeString(file, Files.readString(file, ISO_8859_1).replace(from, to), ISO_8859_1);
    }
}
