package gradus.cli;

import static gradus.cli.Run.gradus;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import gradus.core.Settings;
import gradus.core.ep.Batch;
import gradus.core.ep.Ep;
import gradus.core.ep.EpJob;
import gradus.core.ep.EpOptions;
import gradus.core.ep.EpOptions.Mode;
import gradus.core.ep.Expert;
import gradus.core.ep.Rows;
import gradus.core.ep.inputs.Router;
import gradus.core.ep.inputs.SeededBatch;
import gradus.harness.ep.EpConformance;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Routing logs and spare experts, through the commands and on every rung. */
class EpRoutingTest {
    @TempDir
    Path folder;

    private Path log;

    /** A warm-up of 70 routes, and then 12 in which expert 0 is hot. */
    @BeforeEach
    void writeALog() throws IOException {
        StringBuilder text =
                new StringBuilder("{\"type\": \"meta\", \"num_experts\": 4}\n").repeat("{\"topk_ids\": [2, 3]}\n", 70);
        text.repeat("{\"topk_ids\": [0, 1]}\n{\"topk_ids\": [2, 0]}\n{\"topk_ids\": [0, 3]}\n", 4);
        log = Files.writeString(folder.resolve("routes.jsonl"), text);
    }

    @Test
    void aLogIsReplayedAndItsWarmUpPointedOut() {
        JsonNode json = ep("--json").json();
        assertThat(json.get("verified").asBoolean()).isTrue();
        assertThat(json.get("tokensPerExpert")).map(JsonNode::asInt).containsExactly(12, 4, 74, 74);
        assertThat(json.at("/notes/0").asText()).contains("70 identical routes", "--skip 70");
        assertThat(json.has("balance")).isFalse();
    }

    @Test
    void theLoadIsShownBeforeAndAfterBalancing() {
        JsonNode json = ep("--skip", 70, "--spare-experts", 2, "--out", folder.resolve("out"), "--json")
                .json();
        assertThat(json.get("experts").asInt()).isEqualTo(4);
        assertThat(json.get("spareExperts").asInt()).isEqualTo(2);
        assertThat(json.get("tokensPerExpert")).map(JsonNode::asInt).containsExactly(12, 4, 4, 4);
        assertThat(json.at("/balance/loadBefore")).map(JsonNode::asInt).containsExactly(16, 8);
        assertThat(json.at("/balance/loadAfter")).map(JsonNode::asInt).containsExactly(12, 12);
        assertThat(folder.resolve("out/rank1/logical_experts.npy")).exists();
        assertThat(ep("--skip", 70, "--spare-experts", 2).out())
                .contains("0 (2 copies)", "imbalance 1.33", "imbalance 1.00");
    }

    @Test
    @Tag("slow")
    void benchStoresTheBalanceAndItsReportOpens() {
        Path out = folder.resolve("bench");
        Run run = gradus(
                "bench",
                "ep",
                "--trace",
                log,
                "--ranks",
                2,
                "--spare-experts",
                2,
                "--hidden",
                8,
                "--variants",
                "simd",
                "--budget",
                0.01,
                "--no-baselines",
                "--out",
                out);
        assertThat(run.status()).isZero();
        assertThat(run.out()).contains("warm-up", "Balancing took");
        assertThat(gradus("report", out, "--out", folder.resolve("report.html")).status())
                .isZero();
    }

    @Test
    void optionsThatContradictTheLogAreRefused() {
        assertThat(ep("--top-k", 2).err()).contains("decides the routing");
        assertThat(ep("--layer", 1).err()).contains("no routes for layer 1");
        assertThat(ep("--spare-experts", 1).err()).contains("Use 2 spare experts");
        assertThat(gradus("ep", "--layer", 1).err()).contains("Add --trace");
    }

    @ParameterizedTest
    @ValueSource(strings = {"sequential", "simd", "threads", "forkjoin", "mpi"})
    void replicasChangeNoResult(String variant) {
        replicasChangeNoResult(variant, Settings.defaults().withTransport("threads"));
    }

    @Test
    @Tag("slow")
    void replicasChangeNoResultInProcesses() {
        replicasChangeNoResult("processes");
    }

    @ParameterizedTest
    @Tag("gpu")
    @ValueSource(strings = {"cuda-simple", "cuda", "multi-gpu", "mpi-gpu"})
    void replicasChangeNoResultOnAGpu(String variant) {
        Settings settings = Settings.defaults().withTransport("threads");
        Ep.variant(variant).obstacle(settings).ifPresent(Assumptions::abort);
        replicasChangeNoResult(variant, settings);
    }

    /** Low-latency mode rounds once, wherever the experts lie, so it must give the very bits of the plain layer. */
    private static void replicasChangeNoResult(String variant, Settings settings) {
        Batch plain = new SeededBatch(4, 8, 9, 64, 3, Router.ZIPF, 1).load(Arena.ofAuto()),
                balanced = plain.withSpareExperts(4);
        EpOptions scale = EpOptions.defaults().withExpert(new Expert.Scale()), fast = scale.withMode(Mode.LOW_LATENCY);
        List<Rows> out = plain.allocateOutput(Arena.ofAuto());
        try (EpJob job = Ep.prepare(variant, balanced.shape(fast.mode()), fast, settings)) {
            job.run(balanced, out);
        }
        assertThat(out)
                .map(Rows::toFloats)
                .containsExactlyElementsOf(Ep.run("sequential", plain, fast).stream()
                        .map(Rows::toFloats)
                        .toList());
        for (EpOptions options : List.of(
                scale,
                scale.withRanksPerNode(2),
                scale.withExpert(new Expert.Ffn(8, 1)),
                fast.withExpert(new Expert.Swiglu(64, 1)))) {
            EpConformance.check(Ep.variant(variant), balanced, options, settings);
        }
    }

    private Run ep(Object... more) {
        Object[] first = {"ep", "--trace", log, "--ranks", 2, "--hidden", 8, "--expert", "scale", "--repeat", 1};
        return gradus(Stream.concat(Stream.of(first), Stream.of(more)).toArray());
    }
}
