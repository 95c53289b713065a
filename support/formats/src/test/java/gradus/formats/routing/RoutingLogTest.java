package gradus.formats.routing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gradus.core.BadInputException;
import gradus.core.ep.Routing;
import gradus.formats.npy.NpyWriter;
import gradus.platform.AtomicFile;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RoutingLogTest {
    private static final String LOG = """
            {"type": "meta", "model_id": "toy", "layers_logged": [2, 5], "num_experts": 6}
            {"type": "route", "layer": 2, "topk_ids": [0, 1], "topk_weights": [0.75, 0.25]}
            {"type": "route", "layer": 5, "topk_ids": [4, 2], "topk_weights": [0.5, 1e-1], "more": {"topk_ids": []}}
            {"topk_ids": [3, -1], "layer": 2}
            """;

    @TempDir
    Path folder;

    @Test
    void readsTheFirstLayerOrTheOneAskedFor() throws IOException {
        RoutingLog first = RoutingLog.read(write(LOG), null, null);
        assertThat(first.routing().experts()).containsExactly(0, 1, 3, -1);
        assertThat(first.routing().weights()).containsExactly(.75f, .25f, .5f, .5f);
        assertThat(first.experts()).hasValue(6);
        assertThat(first.layers()).containsExactly(2, 5);
        assertThat(ReplayedBatch.of(first, 2, 0, null, 4, 1).notes())
                .singleElement()
                .asString()
                .contains("layers 2, 5", "layer 2");

        assertThat(RoutingLog.read(write(LOG), 5, null).routing().weights()).containsExactly(.5f, .1f);
        refuses(write(LOG), 3, null, "no routes for layer 3", "layers 2, 5");
        refuses(write(LOG), null, 4, "line 3", "expert 4");
    }

    @Test
    void aLogAsOtherProgramsSaveItReadsTheSame() throws IOException {
        Path zipped = folder.resolve("routes.jsonl.gz");
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(zipped))) {
            out.write(LOG.getBytes(UTF_8));
        }
        assertThat(RoutingLog.read(zipped, null, null).routing().experts()).containsExactly(0, 1, 3, -1);
        for (String text : List.of(
                "\uFEFF" + LOG.replace("\n", "\r\n"),
                LOG.strip(),
                LOG.replace("\n", "\n \n"),
                LOG.replace("[3,", "[3.0,"),
                LOG.replace(", \"", ",\n \""))) {
            assertThat(RoutingLog.read(write(text), null, null).routing().experts())
                    .containsExactly(0, 1, 3, -1);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"layer": 2, "topk_ids": [0, 1                             | not a whole JSON object
            INFO server started                                        | not a whole JSON object
            {"layer": 2, "topk_ids": [0, 1], "topk_ids": [2, 3]}       | not a whole JSON object
            [0, 1]                                                     | not a JSON object
            {"type": "route", "ids": [0, 1]}                           | no topk_ids
            {"layer": 2, "topk_ids": [0, 6]}                           | from 0 to 5
            {"layer": 5, "topk_ids": [0, -2]}                          | expert -2
            {"layer": 2, "topk_ids": [1, 1]}                           | twice
            {"layer": 2, "topk_ids": [0, 1.5]}                         | whole number
            {"layer": 2, "topk_ids": [0, 4294967297]}                  | whole number
            {"layer": 2, "topk_ids": [0, "1"]}                         | number in topk_ids
            {"layer": 2, "topk_ids": [[0, 1]]}                         | number in topk_ids
            {"layer": 2, "topk_ids": 1}                                | list of numbers
            {"layer": 2, "topk_ids": []}                               | at least one
            {"layer": 2, "topk_ids": [0, 1, 2]}                        | before it have 2
            {"layer": 2, "topk_ids": [0, 1], "topk_weights": [1]}      | as many topk_weights
            {"layer": 2, "topk_ids": [0, 1], "topk_weights": [1, 1e99]} | number in topk_weights
            {"layer": 2, "topk_ids": [0, 1], "topk_weights": [1, NaN]} | topk_weights, not NaN
            {"layer": "two", "topk_ids": [0, 1]}                       | number in layer
            {"type": "meta", "num_experts": 8}                         | earlier line gives 6
            """)
    void aBadLineIsRefusedWithItsNumber(String line, String cause) throws IOException {
        refuses(write(LOG + "\n" + line + "\n" + LOG), null, null, "line 6 ", cause);
        refuses(write(LOG + "\n" + line), null, null, "line 6 ", cause);
    }

    @Test
    void aLogWithNoRoutesOrALateCountIsRefused() throws IOException {
        refuses(write(""), null, null, "no routes");
        refuses(write("{\"type\": \"meta\"}"), 0, null, "no routes");
        refuses(
                write("{\"topk_ids\": [9]}\n{\"type\": \"meta\", \"num_experts\": 4}"),
                null,
                null,
                "line 1 ",
                "expert 9");
    }

    @Test
    void anArrayOfIdsGetsEqualWeightsAndItsDenseLayersArePassedOver() throws IOException {
        Path file = folder.resolve("ids.bin");
        AtomicFile.write(file, NpyWriter.content(new int[] {0, 0, 1, 2, 6, 5, 0, 0, 3, 0, 4, 4}, 2, 6));
        Files.writeString(file, Files.readString(file, ISO_8859_1).replace("(2, 6), }   ", "(2, 3, 2), }"), ISO_8859_1);
        RoutingLog log = RoutingLog.read(file, null, null);
        assertThat(log.layer()).isEqualTo(1);
        assertThat(log.routing().experts()).containsExactly(1, 2, 3, 0);
        assertThat(log.routing().weights()).containsOnly(.5f);
        ReplayedBatch batch = ReplayedBatch.of(log, 3, 0, null, 4, 1);
        assertThat(batch.experts()).isEqualTo(6);
        assertThat(batch.notes().getLast()).contains("highest id is 3", "--experts");
        refuses(file, 0, null, "no routes for layer 0");
        refuses(file, 2, null, "[1, 2]", "expert 4 twice");
        refuses(file, 1, 3, "[1, 1]", "expert 3");

        AtomicFile.write(file, NpyWriter.content(new int[] {1, 2, 3, 0}, 2, 2));
        assertThat(RoutingLog.read(file, null, null).routing().experts()).containsExactly(1, 2, 3, 0);
        refuses(file, 1, null, "only one layer");
        AtomicFile.write(file, NpyWriter.content(new int[] {1, 2}, 2));
        refuses(file, null, null, "tokens x k");
        AtomicFile.write(file, NpyWriter.content(new float[] {1, 2}, 1, 2));
        refuses(file, null, null, "floats");

        byte[] plain = Files.readAllBytes(file);
        try (var zipped = new GZIPOutputStream(Files.newOutputStream(file))) {
            zipped.write(plain);
        }
        refuses(file, null, null, "is compressed");
    }

    @Test
    void routesAreDealtInOrderAndAWarmUpIsPointedOut() throws IOException {
        StringBuilder text =
                new StringBuilder("{\"type\": \"meta\", \"num_experts\": 6}\n").repeat("{\"topk_ids\": [5]}\n", 100);
        List.of(0, 1, 2, 3, 4).forEach(id -> text.append("{\"topk_ids\": [" + id + "]}\n"));
        RoutingLog log = RoutingLog.read(write(text.toString()), null, null);
        assertThat(ReplayedBatch.of(log, 3, 0, 2, 4, 1).notes())
                .singleElement()
                .asString()
                .contains("100 identical", "warm-up", "--skip 100");

        ReplayedBatch rest = ReplayedBatch.of(log, 3, 100, null, 4, 1);
        assertThat(rest.notes()).isEmpty();
        assertThat(rest.routings())
                .map(Routing::experts)
                .containsExactly(new int[] {0, 1}, new int[] {2, 3}, new int[] {4});
        assertThat(ReplayedBatch.of(log, 2, 100, 1, 4, 1).routings())
                .map(Routing::experts)
                .containsExactly(new int[] {0}, new int[] {1});
        assertThatThrownBy(() -> ReplayedBatch.of(log, 3, 100, 2, 4, 1)).hasMessageContaining("at most 1 tokens");
        assertThatThrownBy(() -> ReplayedBatch.of(log, 3, 105, null, 4, 1)).hasMessageContaining("from 0 to 104");
        assertThatThrownBy(() -> ReplayedBatch.of(log, 4, 0, null, 4, 1))
                .hasMessageContaining("6 experts cannot be divided");
    }

    private Path write(String text) throws IOException {
        return Files.writeString(folder.resolve("routes.jsonl"), text);
    }

    private static void refuses(Path file, Integer layer, Integer experts, String... words) {
        assertThatThrownBy(() -> RoutingLog.read(file, layer, experts))
                .isInstanceOf(BadInputException.class)
                .hasMessageContainingAll(words);
    }
}
