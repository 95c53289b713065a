package gradus.cli;

import static gradus.cli.Run.gradus;
import static gradus.core.matmul.DistributedJob.PHASES;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import gradus.core.files.MatrixFiles;
import gradus.core.files.ReadOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The commands with ranks that are threads. ClusterIT has the processes. */
class RankCommandsTest {
    private static final String CAVEAT = "Ranks that share a host prove correctness, not interconnect speed.";

    @Test
    void matmulNamesItsRanksTransportAndPhases() {
        JsonNode json = run("matmul --size 30x20x10 --variant mpi --ranks 3 --threads 2 --transport threads --json")
                .json();

        assertThat(json.get("minima"))
                .isEqualTo(run("matmul --size 30x20x10 --variant threads --json")
                        .json()
                        .get("minima"));
        assertThat(json.get("ranks").asInt()).isEqualTo(3);
        assertThat(json.get("threadsPerRank").asInt()).isEqualTo(2);
        assertThat(json.get("phases").fieldNames()).toIterable().containsExactlyElementsOf(PHASES);
        assertThat(json.at("/phases/collection").asDouble()).isZero();
        assertThat(json.get("notes").toString()).contains(CAVEAT, "C stayed with the ranks");
        assertThat(run("matmul --size 9 --variant mpi-rows --transport threads")
                        .out()
                        .replaceAll("\\s+", " "))
                .contains(PHASES)
                .contains("over threads", CAVEAT);
    }

    @Test
    void outCollectsTheProductOfSeedsOrOfFiles(@TempDir Path folder) throws IOException {
        Path seeded = folder.resolve("seeded.csv"), a = folder.resolve("a.csv"), squared = folder.resolve("c.csv");
        Files.writeString(a, "1,2\n3,4\n");

        Run first = gradus(
                "matmul", "--size", "5x7x3", "--variant", "mpi", "--transport", "threads", "--out", seeded, "--json");
        gradus("matmul", a, a, "--variant", "mpi", "--ranks", 5, "--transport", "threads", "--out", squared);

        assertThat(first.json().at("/phases/collection").asDouble()).isPositive();
        assertThat(Files.readString(seeded))
                .hasLineCount(5)
                .contains(first.json().at("/minima/0/value").asText());
        assertThat(MatrixFiles.read(squared, ReadOptions.DEFAULT, _ -> {}).values())
                .containsExactly(7, 10, 15, 22);
    }

    @ParameterizedTest
    @CsvSource({
        "matmul --variant mpi --ranks 0, rank count must be from 1",
        "matmul --variant mpi --ranks 600 --transport threads, rank count must be from 1 to 512",
        "verify --transport pigeon, There is no transport",
        "bench matmul --ranks -1, rank count must be from 1",
        "bench matmul --ranks 2 --weak, Give several"
    })
    void badOptionsAreRefused(String line, String message) {
        Run run = run(line);

        assertThat(run.err()).contains(message);
        assertThat(run.status()).isEqualTo(2);
    }

    @Test
    void aSweepGivesResultsOnTheCoresThatTheRanksHadAndAModel(@TempDir Path folder) throws IOException {
        int cores = Runtime.getRuntime().availableProcessors();
        String sweep = "bench matmul --variants mpi --sizes 8 --weak --ranks 1,2 --transport threads --budget 0.1";

        Run run = run(sweep + " --no-baselines --threads " + cores + " --out " + folder);

        JsonNode json = new Run(0, Files.readString(folder.resolve("results.json")), "").json();
        assertThat(json.get("results").findValuesAsText("m")).containsExactly("8", "16");
        assertThat(json.at("/results/1/ranks").asInt()).isEqualTo(2);
        assertThat(json.at("/results/1/cores").asInt()).isEqualTo(cores);
        assertThat(json.at("/results/1/caveat").asText()).isEqualTo(CAVEAT);
        assertThat(json.at("/models/0/latencySeconds").asDouble()).isPositive();
        assertThat(json.at("/models/0/predictions/1/measuredSeconds")).isEqualTo(json.at("/results/1/medianSeconds"));
        assertThat(json.at("/models/0/predictions/2/measuredSeconds").isNull()).isTrue();
        assertThat(run.out())
                .contains("weak scaling of mpi", "model error", "modelled, not measured")
                .contains(PHASES);
    }

    @Test
    void doctorListsEveryTransportAndOneDefault() {
        JsonNode checks = run("doctor --json").json().get("checks");

        assertThat(checks.findValuesAsText("name")).contains("MPI threads", "MPI mpj", "MPI mpj-tcp", "MPI native");
        assertThat(checks.findValuesAsText("detail"))
                .filteredOn(text -> text.endsWith(", the default"))
                .hasSize(1);
    }

    private static Run run(String line) {
        return gradus((Object[]) line.split(" ", -1));
    }
}
