package gradus.cli;

import static gradus.cli.Run.gradus;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import gradus.core.Settings;
import gradus.core.ep.Ep;
import gradus.formats.npy.NpyReader;
import gradus.formats.npy.NpyWriter;
import gradus.platform.AtomicFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class EpCommandTest {
    @TempDir
    Path folder;

    private Path in;
    private Path out;

    /** Two ranks of three tokens with one channel, for four experts. */
    @BeforeEach
    void writeTheWorkedExample() throws IOException {
        in = folder.resolve("my routing");
        out = folder.resolve("out");
        writeRank(0, new float[] {4, 8, 12}, new int[] {0, 1, 1, 2, 3, -1}, .5f, .5f, .25f, .75f, 1, .5f);
        writeRank(1, new float[] {16, 20, 24}, new int[] {2, 0, 3, 2, -1, 1}, .5f, .25f, .75f, .25f, .5f, 1);
    }

    @Test
    void replaysAFolderAndWritesEachRanksResults() {
        JsonNode json = replay("normal").json();
        assertThat(json.get("variant").asText()).isEqualTo("threads");
        assertThat(json.get("ranks").asInt()).isEqualTo(2);
        assertThat(json.get("verified").asBoolean()).isTrue();
        assertThat(json.get("tokensPerExpert")).map(JsonNode::asInt).containsExactly(2, 3, 3, 2);
        assertThat(json.get("deduplicationSavesBytes").asInt()).isEqualTo((10 - 8) * (2 + 2));
        assertThat(read("rank0/combined.npy", 3, 1)).containsExactly(6, 22, 48);
        assertThat(read("rank1/combined.npy", 3, 1)).containsExactly(28, 75, 48);
        assertThat(read("rank1/recv_count.npy", 2)).containsExactly(3, 2);
        assertThat(read("rank0/recv_x.npy", 4, 1)).containsExactly(4, 8, 16, 24);
        assertThat(read("rank0/recv_topk_idx.npy", 4, 2)).containsExactly(0, 1, 1, -1, -1, 0, -1, 1);
        assertThat(read("rank0/recv_topk_weights.npy", 4, 2)).containsExactly(.5f, .5f, .25f, 0, 0, .25f, 0, 1);
        assertThat(replay("low-latency").json().at("/notes/0").asText()).contains("recv_x.npy", "earlier run");
    }

    @Test
    void aLayerOfNetworksHasItsTimeAndItsRate() {
        String options = " --expert swiglu --inner 4 --ranks 2 --tokens 3 --hidden 5 --top-k 2 --json";
        JsonNode single =
                gradus((Object[]) ("ep --repeat 1" + options).split(" ", -1)).json();
        String bench = "bench ep --variants sequential --no-baselines --budget 0.1" + options;
        JsonNode measured = gradus((Object[]) bench.split(" ", -1)).json().at("/results/0");

        for (JsonNode json : List.of(single, measured)) {
            double flops = 2 * 3 * 2 * (6.0 * 5 * 4),
                    seconds =
                            json.get("dispatchSeconds").asDouble()
                                    + json.get("expertSeconds").asDouble()
                                    + json.get("combineSeconds").asDouble();
            assertThat(json.get("expertFlops").asDouble()).isEqualTo(flops);
            assertThat(json.get("layerSeconds").asDouble()).isEqualTo(seconds);
            assertThat(json.get("layerTflops").asDouble()).isEqualTo(flops / seconds / 1e12);
        }
        assertThat(replay("normal").json().has("layerTflops")).isFalse();
    }

    @Test
    void outputsThatOverflowAreCountedAndUnderAToleranceAreNotChecked() throws IOException {
        writeRank(1, new float[] {16, 3e38f, 24}, new int[] {2, 0, 3, 2, -1, 1}, .5f, .25f, .75f, .25f, .5f, 1);
        Run lossy = gradus(
                "ep", in, "--experts", 4, "--expert", "scale", "--mode", "low-latency", "--logfmt", "--repeat", 1);

        assertThat(replay("normal").json().at("/notes/0").asText()).startsWith("1 of 6 compared outputs are infinite");
        assertThat(lossy.out())
                .contains("caution   1 of 6 compared outputs were not checked")
                .doesNotContain("verified");
    }

    @Test
    void weightsThatCancelLeaveAToleranceThatProvesLittle() throws IOException {
        for (int rank = 0; rank < 2; rank++) {
            writeRank(rank, new float[] {0.5f}, new int[] {0, 3}, 1000, -999);
        }
        JsonNode json = gradus("ep", in, "--experts", 4, "--mode", "low-latency", "--logfmt", "--repeat", 1, "--json")
                .json();

        assertThat(json.get("doubts")).hasSize(1);
        assertThat(json.at("/notes/0").asText()).contains("nearly cancel");
    }

    @Test
    void anEmptyRankMayBeSavedWithOneDimension() {
        for (String name : List.of("x", "topk_idx", "topk_weights")) {
            AtomicFile.write(in.resolve("rank1/" + name + ".npy"), NpyWriter.content(new float[0], 0));
        }
        assertThat(replay("low-latency").status()).isZero();
        assertThat(read("rank0/combined.npy", 3, 1)).containsExactly(6, 22, 48);
        assertThat(read("rank1/combined.npy", 0, 1)).isEmpty();
        assertThat(read("rank0/recv_count.npy", 2)).containsExactly(1, 2);
        assertThat(out.resolve("rank0/recv_x.npy")).doesNotExist();
    }

    @Test
    void namesWhatIsWrongWithAFolder() throws IOException {
        Path ids = in.resolve("rank1/topk_idx.npy");
        AtomicFile.write(ids, NpyWriter.content(new int[] {2, 0, 3, 3, -1, 1}, 3, 2));
        assertRefused("On rank 1, token 1, slot 1 names expert 3 a second time");
        AtomicFile.write(ids, NpyWriter.content(new int[] {2, 0, 3, 2, 4, 1}, 3, 2));
        assertRefused("On rank 1, token 2, slot 0 names expert 4");
        AtomicFile.write(ids, NpyWriter.content(new float[6], 3, 2));
        assertRefused("topk_idx.npy holds floats");
        AtomicFile.write(ids, NpyWriter.content(new int[3], 3, 1));
        assertRefused("top-k must be the same");
        AtomicFile.write(ids, NpyWriter.content(new int[3], 3));
        assertRefused("has one dimension");
        AtomicFile.write(ids, NpyWriter.content(new int[4], 2, 2));
        assertRefused("topk_idx.npy has 2 rows");
        Files.delete(ids);
        assertRefused("topk_idx.npy cannot be read: no such file");
        Files.move(in.resolve("rank1"), in.resolve("rank2"));
        assertRefused("has no rank1");
        assertThat(out).doesNotExist();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --ranks 3 --experts 4              | 4 experts cannot be divided evenly among 3 ranks
            --ranks 0                          | rank count must be from 1
            --tokens -1                        | token count must be from 0
            --ranks 2 --experts 4 --top-k 5    | 5 different experts among 4
            --routing even                     | Choose from uniform, zipf, grouped, hot
            --logfmt                           | Only low-latency
            --ranks 6 --ranks-per-node 4       | 6 ranks do not make whole nodes of 4
            --ranks-per-node 0                 | ranks in a node must be from 1
            --variant copy                     | computes no layer
            --tokens 200000000 --hidden 100000 | bytes
            --ranks 4000 --tokens 1 --hidden 8192 --mode low-latency | This layer on threads needs
            --ranks 4000 --variant processes   | processes runs at most
            somewhere                          | Add --experts
            somewhere --experts 2 --ranks 2    | decide the ranks
            somewhere --experts 2              | is not a folder
            """)
    void refusesBadOptions(String options, String reason) {
        Run run = gradus((Object[]) ("ep " + options).split(" ", -1));
        assertThat(run.status()).isEqualTo(2);
        assertThat(run.err()).contains(reason).hasLineCount(1);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "--ranks 160 --routing hot",
                "--ranks 8 --experts 256 --routing zipf --expert ffn",
                "--ranks 3 --mode low-latency --logfmt --dtype fp8",
                "--ranks 1 --tokens 0"
            })
    void showsTheLoadWithinEightyColumns(String options) {
        Run run = gradus((Object[]) ("ep --variant simd --hidden 4 --repeat 1 " + options).split(" ", -1));
        assertThat(run.out()).contains("tokens each; imbalance", "rows each; imbalance", "saved", "verified");
        assertThat(run.out().lines()).allMatch(line -> line.matches("[ -~]{0,80}"));
    }

    @Test
    void twoHopsShowTheirBytesBesideTheFlatPaths() {
        String command = "ep --ranks 4 --ranks-per-node 2 --transport threads --tokens 8 --hidden 32 --repeat 1";
        String text = gradus((Object[]) command.split(" ", -1)).out();
        assertThat(text).contains("mpi, two hops", "mpi, flat", "of the flat path's bytes", "within tolerance");
        assertThat(text.lines()).allMatch(line -> line.length() <= 80);

        JsonNode json = gradus((Object[]) (command + " --json").split(" ", -1)).json();
        assertThat(json.get("ranksPerNode").asInt()).isEqualTo(2);
        assertThat(json.at("/linkBytes/combineNetwork").asInt())
                .isPositive()
                .isLessThan(json.at("/flatLinkBytes/combineNetwork").asInt());
        assertThat(gradus((Object[]) (command + " --variant simd").split(" ", -1))
                        .out())
                .contains("simd has no network", "bit for bit");
    }

    @Test
    void benchRelatesMpiToItsLibrarysAllToAll() {
        Optional<String> obstacle = Ep.variant("alltoallv").obstacle(Settings.defaults());
        assumeTrue(obstacle.isEmpty(), obstacle.orElse(""));
        String command = "bench ep --variants mpi,alltoallv --no-baselines --ranks 1 --tokens 2 --budget 0.02 --json";
        JsonNode results = gradus((Object[]) command.split(" ", -1)).json().get("results");
        JsonNode mpi = results.get(0), library = results.get(1);
        assertThat(mpi.get("dispatchAlltoallvRatio").asDouble())
                .isEqualTo(library.get("dispatchSeconds").asDouble()
                        / mpi.get("dispatchSeconds").asDouble());
        assertThat(mpi.get("transport").asText()).isEqualTo("native");
    }

    @Test
    void benchRelatesEachTokenCountToItsOwnCopy() {
        Run run = gradus(
                "bench",
                "ep",
                "--variants",
                "sequential",
                "--ranks",
                2,
                "--sizes",
                "2,6",
                "--hidden",
                8,
                "--experts",
                2,
                "--budget",
                0.2,
                "--out",
                out,
                "--json");
        assertThat(run.status()).isZero();
        for (int i = 0; i < 2; i++) {
            JsonNode result = run.json().at("/results/" + i), copy = run.json().at("/baselines/" + i);
            assertThat(copy.get("variant").asText()).isEqualTo("copy");
            assertThat(result.get("dispatchBytes").asInt()).isEqualTo((2 + 4 * i) * 2 * (1 + 2) * 16);
            assertThat(result.get("combineCopyRatio").asDouble())
                    .isEqualTo(copy.get("combineSeconds").asDouble()
                            / result.get("combineSeconds").asDouble());
            assertThat(result.get("dispatchP99Seconds").asDouble())
                    .isGreaterThan(result.get("dispatchSeconds").asDouble());
        }
        assertThat(out.resolve("results.csv")).content().contains("dispatchSeconds");
        assertThat(out.resolve("report.html")).content().contains("2 x 6 tokens", "Rows from rank to rank");
    }

    @Test
    void benchTimesPartOfABatchThatIsBeyondItsBudget() {
        JsonNode result = gradus(
                        "bench",
                        "ep",
                        "--variants",
                        "sequential",
                        "--ranks",
                        2,
                        "--tokens",
                        1024,
                        "--hidden",
                        4096,
                        "--budget",
                        0.01,
                        "--no-baselines",
                        "--json")
                .json()
                .at("/results/0");
        assertThat(result.get("extrapolated").asBoolean()).isTrue();
        assertThat(result.get("measuredTokens").asInt()).isBetween(1, 1023);
    }

    private Run replay(String mode) {
        return gradus(
                "ep", in, "--experts", 4, "--expert", "scale", "--mode", mode, "--repeat", 1, "--out", out, "--json");
    }

    private void assertRefused(String reason) {
        Run run = replay("normal");
        assertThat(run.status()).isEqualTo(2);
        assertThat(run.err()).contains(reason);
    }

    private void writeRank(int rank, float[] x, int[] ids, float... weights) throws IOException {
        Path into = Files.createDirectories(in.resolve("rank" + rank));
        AtomicFile.write(into.resolve("x.npy"), NpyWriter.content(x, x.length, 1));
        AtomicFile.write(into.resolve("topk_idx.npy"), NpyWriter.content(ids, x.length, 2));
        AtomicFile.write(into.resolve("topk_weights.npy"), NpyWriter.content(weights, x.length, 2));
    }

    private float[] read(String name, long... shape) {
        NpyReader reader = new NpyReader(out.resolve(name));
        assertThat(reader.shape()).isEqualTo(LongStream.of(shape).boxed().toList());
        float[] values = new float[(int) LongStream.of(shape).reduce(1, Math::multiplyExact)];
        reader.read(values);
        return values;
    }
}
