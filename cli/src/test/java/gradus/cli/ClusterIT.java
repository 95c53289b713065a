package gradus.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import gradus.core.Variant;
import gradus.ranks.launch.Transport;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The finished jar with ranks in processes of their own, started by Gradus or by the user's mpirun. */
@EnabledOnOs(value = OS.LINUX, disabledReason = "it reads /proc and makes namespaces")
@Tag("slow")
class ClusterIT {
    private static final int NO_NETWORK = 77;

    /** Runs its arguments on host "near", with a virtual cable to host "far". */
    private static final String TWO_HOSTS = """
            PATH=$PATH:/usr/sbin
            unshare -nu sh -c 'hostname far; exec sleep 600' & export FAR=$!
            until [ "$(nsenter -t $FAR -u hostname)" = far ]; do kill -0 $FAR || exit 77; sleep 0.05; done
            wire() { echo "ip link set lo up && ip address add $1/24 dev cable && ip link set cable up"; }
            hostname near && ip link add name cable type veth peer name cable netns $FAR &&
              sh -c "$(wire 10.9.0.1)" && nsenter -t $FAR -n sh -c "$(wire 10.9.0.2)" || exit 77
            "$@"
            """;

    @TempDir
    Path scratch;

    @BeforeEach
    void needsOpenMpiAndFindsTheUnluckyRung() throws IOException {
        assumeTrue(Transport.NATIVE.description().orElse("").contains("Open MPI"), "Open MPI is not the default MPI");
        Path services = Files.createDirectories(scratch.resolve("META-INF/services"));
        Files.writeString(services.resolve(Variant.class.getName()), Unlucky.class.getName());
    }

    @ParameterizedTest
    @CsvSource({
        "throw, Rank 1 failed in phase 'compute'",
        "KILL, Rank 1 died in phase 'compute'",
        "STOP, Rank 1 stalled in phase 'compute'"
    })
    void aFaultEndsTheCommandWithItsRankNamedAndNoProcessLeft(String fault, String message) throws Exception {
        String timeout = fault.equals("STOP") ? " --timeout 2" : "";
        Run run = run("", "-D" + Unlucky.FAULT + "=" + fault, "matmul --size 8 --variant unlucky --ranks 2" + timeout);

        assertThat(run.err()).contains(message);
        assertThat(run.status()).isEqualTo(1);
        assertThat(processesLeft()).isEmpty();
    }

    @Test
    void aWrongProductIsCaughtWhereItLiesAndFailsTheUsersMpirun() throws Exception {
        Run run = run(mpirun("-np 2"), "-D" + Unlucky.FAULT + "=none", "matmul --size 8 --variant unlucky --json");

        assertThat(run.json().get("verified").asBoolean()).isFalse();
        assertThat(run.status()).isEqualTo(1);
    }

    @Test
    void twoJobsRunAtOnceAndMoreRanksTakeWhatOneHeapCannot() throws Exception {
        String matmul = "matmul --size 3000x3000x1 --variant mpi --json --ranks ";
        CompletableFuture<Run> one = CompletableFuture.supplyAsync(() -> run("", "-Xmx36m", matmul + 1));
        Run two = run("", "-Xmx36m", matmul + 2);

        assertThat(one.join().status()).isEqualTo(2);
        assertThat(one.join().err()).contains("needs 36,000,000 bytes", "more ranks");
        assertThat(two.json().get("verified").asBoolean()).as(two.err()).isTrue();
        assertThat(two.json().get("bytesPerRank").asLong()).isBetween(18_000_000L, 18_100_000L);
    }

    @Test
    void benchUnderTheUsersMpirunTimesThoseRanks() throws Exception {
        Run run = run(mpirun("-np 2"), "", "bench matmul --variants mpi --sizes 16 --budget 0.2 --no-baselines --json");

        assertThat(run.status()).as(run.err()).isZero();
        assertThat(run.json().at("/results/0/ranks").asInt()).isEqualTo(2);
        assertThat(run.json().at("/results/0/transport").asText()).isEqualTo("native");
    }

    @Test
    void fourRanksOnTwoHostsPrintOneResult() throws Exception {
        Path hosts = Files.writeString(scratch.resolve("two-hosts"), TWO_HOSTS);
        Path shell = Files.writeString(scratch.resolve("rsh"), "shift; exec nsenter -t $FAR -n -u sh -c \"$*\"");
        String launcher = "unshare -rnupf --mount-proc --kill-child sh " + hosts + " "
                + mpirun("-np 4 --mca btl self,tcp --host near:2,10.9.0.2:2");
        ProcessBuilder builder = command(launcher, "", "matmul --size 40x30x20 --variant mpi --json");
        builder.environment().put("OMPI_MCA_plm_rsh_agent", "sh " + shell);

        Run run = Run.process(builder);

        assumeFalse(run.status() == NO_NETWORK || run.err().startsWith("unshare:"), "no second host: " + run.err());
        assertThat(run.status()).as(run.err()).isZero();
        assertThat(run.json().get("verified").asBoolean()).isTrue();
        assertThat(run.json().get("ranks").asInt()).isEqualTo(4);
        assertThat(run.json().get("hosts").asInt()).isEqualTo(2);
    }

    private static String mpirun(String options) {
        return "mpirun --allow-run-as-root --oversubscribe --bind-to none --mca pml ob1 " + options;
    }

    private Run run(String launcher, String flag, String arguments) {
        try {
            return Run.process(command(launcher, flag, arguments));
        } catch (IOException | InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    /** Every JVM of the job has the scratch folder on its class path, which is how to find them. */
    private ProcessBuilder command(String launcher, String flag, String arguments) {
        String classPath = Stream.of(scratch, Path.of("target/gradus.jar"), Path.of("target/test-classes"))
                .map(path -> path.toAbsolutePath().toString())
                .collect(Collectors.joining(File.pathSeparator));
        List<String> command = new ArrayList<>(words(launcher));
        command.addAll(
                List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString(), "-cp", classPath));
        command.addAll(words("--add-modules=jdk.incubator.vector --enable-native-access=ALL-UNNAMED"));
        command.addAll(words("-XX:TieredStopAtLevel=1 -XX:+UseG1GC " + flag + " gradus.cli.Gradus " + arguments));
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.environment().put("OMPI_MCA_odls_base_sigkill_timeout", "0");
        builder.environment().putIfAbsent("OMPI_MCA_btl", "self,vader");
        return builder;
    }

    private static List<String> words(String text) {
        return Stream.of(text.split(" ", -1)).filter(word -> !word.isEmpty()).toList();
    }

    private List<ProcessHandle> processesLeft() {
        return ProcessHandle.allProcesses()
                .filter(process -> process.info().commandLine().orElse("").contains(scratch.toString()))
                .toList();
    }
}
