package gradus.ranks.launch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gradus.core.BadInputException;
import gradus.core.GradusException;
import gradus.core.Settings;
import gradus.platform.ChildJvm;
import gradus.platform.ChildProcess;
import gradus.platform.Scratch;
import gradus.platform.TemporarySpace;
import gradus.ranks.comm.Comm;
import gradus.ranks.internal.MpiInstallation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What happens with no option given, on systems that are not like this one. */
@EnabledOnOs(OS.LINUX)
class DefaultsTest {
    @TempDir
    Path scratch;

    /** Starts two ranks as the default does. Prints the transport, and then what listens in this JVM's network. */
    public static void main(String[] args) throws IOException {
        UserLaunch.enter();
        try (RankGroup<Comm> world = RankGroup.open(Transport.best(), 2, Rig.PATIENT)) {
            Echo.verify(world);
            System.out.println(world.description());
            for (String table : List.of("tcp", "tcp6", "udp", "udp6")) {
                Path file = Path.of("/proc/net", table);
                (Files.exists(file) ? Files.readAllLines(file) : List.<String>of())
                        .stream()
                                .skip(1)
                                .map(line -> line.strip().split(" +", -1))
                                .filter(fields -> fields[3].equals("0A") || table.startsWith("udp"))
                                .forEach(fields -> System.out.println("listens " + fields[1]));
            }
        } catch (GradusException e) {
            System.out.println(e.getMessage());
        }
        UserLaunch.exit(0);
    }

    @Test
    void mpirunOpensNoPortEvenInASlurmShell() throws Exception {
        ProcessBuilder builder = inOwnNetwork(Rig.OPEN_MPI.mpi().launcher());
        builder.environment()
                .putAll(Map.of(
                        "SLURM_STEP_NUM_TASKS",
                        "4",
                        "SLURM_PTY_PORT",
                        "40000",
                        "SLURM_JOBID",
                        "7",
                        "SLURM_STEPID",
                        "0",
                        "SLURM_NODELIST",
                        "node[1-2]",
                        "SLURM_TASKS_PER_NODE",
                        "2(x2)",
                        "PMIX_RANK",
                        "0",
                        "PMIX_NAMESPACE",
                        "slurm.pmix.7.0"));
        assertThat(output(builder)).containsExactly("native (Open MPI)");
    }

    @Test
    void threadsStandInWhereMpirunCannotBeConfined() throws Exception {
        ProcessBuilder builder = inOwnNetwork(Rig.OPEN_MPI.mpi().launcher());
        for (String tool : List.of("unshare", "bwrap")) {
            script(tool, "echo Operation not permitted; exit 1");
        }
        builder.environment().merge("PATH", scratch.resolve("bin").toString(), (path, bin) -> bin + ":" + path);
        assertThat(output(builder)).containsExactly("threads");
    }

    @Test
    @Tag("slow")
    void withoutMpirunMpjOpensNoPortEither() throws Exception {
        Rig.MPJ.launcher();
        assertThat(output(inOwnNetwork(scratch.resolve("no-mpirun"))))
                .containsExactly("mpj (MPJ Express, all ranks in one process)");
    }

    /** As Ubuntu 24.04's MPICH does, this launcher numbers its processes but does not introduce them to each other. */
    @Test
    @Tag("slow")
    void aLauncherWhoseProcessesAreEachAloneIsNamed() throws Exception {
        Path mpirun = script("mpirun", """
                while [ "$1" != env ]; do shift; done
                export OMPI_MCA_ess_singleton_isolated=1 OMPI_MCA_btl=self
                OMPI_COMM_WORLD_RANK=0 "$@" & OMPI_COMM_WORLD_RANK=1 "$@"; wait""");
        script("ompi_info", "");
        ProcessBuilder builder = inOwnNetwork(mpirun);
        builder.environment()
                .put("LD_LIBRARY_PATH", Rig.OPEN_MPI.mpi().library().getParent().toString());
        assertThat(String.join("\n", output(builder)))
                .contains("2 processes were launched", "rank 0 of 1", "openmpi-bin", "--transport threads");
    }

    /** The launcher's variables are reduced to those that srun sets, and no mpirun can be found. */
    @Test
    @Tag("slow")
    void aLibraryWithNoMpirunServesUnderSrun() throws Exception {
        MpiInstallation mpi = Rig.OPEN_MPI.mpi();
        ProcessBuilder builder = inOwnNetwork(scratch.resolve("no-mpirun"));
        builder.command()
                .addAll(
                        Namespaces.enterLoopbackOnly().size(),
                        List.of(
                                mpi.launcher().toString(),
                                "--allow-run-as-root",
                                "--oversubscribe",
                                "--bind-to",
                                "none",
                                "-n",
                                "2",
                                "env",
                                "-u",
                                "OMPI_COMM_WORLD_SIZE",
                                "SLURM_STEP_NUM_TASKS=2"));
        builder.environment().put("LD_LIBRARY_PATH", mpi.library().getParent().toString());
        // The user's own launcher does listen, which shows that the other tests would notice.
        assertThat(output(builder))
                .startsWith("native (Open MPI)")
                .anyMatch(line -> line.startsWith("listens 00000000:"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            0 | SLURM_STEP_NUM_TASKS=4
            0 | SLURM_STEP_NUM_TASKS=4 SLURM_PTY_PORT=1 SLURM_TASK_PID=999999999 PMI_RANK=0
            0 | SLURM_STEP_NUM_TASKS=1 SLURM_TASK_PID=42 PMIX_RANK=0
            0 | SLURM_STEP_NUM_TASKS=many PMIX_RANK=0
            4 | SLURM_STEP_NUM_TASKS=4 SLURM_TASK_PID=42
            4 | SLURM_STEP_NUM_TASKS=4 SLURM_TASK_PID=42 SLURM_PTY_PORT=1
            4 | SLURM_STEP_NUM_TASKS=4 SLURM_TASK_PID=41 PALS_RANKID=2
            3 | SLURM_STEP_NUM_TASKS=4 SLURM_PTY_PORT=1 OMPI_COMM_WORLD_SIZE=3
            2 | MPI_LOCALNRANKS=2 PMI_SIZE=2
            """)
    void onlyATaskOfALauncherIsARank(int processes, String variables) {
        Map<String, String> environment = Stream.of(variables.split(" ", -1))
                .map(pair -> pair.split("=", -1))
                .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));
        assertThat(new LauncherEnvironment(environment, 42).processes()).isEqualTo(processes);
    }

    @Test
    void aScriptThatAFurtherSrunStartsFromAShellIsARank() throws IOException {
        try (ChildProcess task = new ChildProcess(new ProcessBuilder("cat"), Duration.ZERO)) {
            Map<String, String> environment = Map.of(
                    "SLURM_STEP_NUM_TASKS",
                    "4",
                    "SLURM_PTY_PORT",
                    "1",
                    "PMI_RANK",
                    "0",
                    "SLURM_TASK_PID",
                    "" + task.tree().getFirst().pid());
            assertThat(new LauncherEnvironment(environment, 42).processes()).isEqualTo(4);
        }
    }

    @Test
    void tooManyRanksForMpjAreRefusedOrBecomeThreads() {
        for (Transport mpj : List.of(Transport.MPJ, Transport.MPJ_TCP)) {
            assertThatThrownBy(() -> RankGroup.open(mpj, 96, Rig.PATIENT))
                    .isInstanceOf(BadInputException.class)
                    .hasMessageContainingAll("from 1 to 64", "--transport threads");
        }
        assertThat(Transport.of(Settings.defaults(), Transport.NATIVE.maxRanks() + 1))
                .isEqualTo(Transport.THREADS);
        assertThat(Transport.of(Settings.defaults().withTransport("mpj"), 96)).isEqualTo(Transport.MPJ);
    }

    /** A terminal sends Ctrl-C to every process of the job, and at the second mpirun leaves without cleaning up. */
    @ParameterizedTest
    @ValueSource(strings = {"INT", "KILL"})
    @Tag("slow")
    void signalsToEveryProcessLeaveNothingBeyondTheNextRun(String signal) throws Exception {
        Rig.OPEN_MPI.launcher();
        List<String> command = ChildJvm.command(Caller.class, List.of("native", 2, Mishap.SLEEP, 1));
        ProcessBuilder builder = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.DISCARD);
        builder.environment().put("JDK_JAVA_OPTIONS", Rig.SMALL_JVM);
        builder.environment()
                .put(MpiInstallation.VARIABLE, Rig.OPEN_MPI.mpi().launcher().toString());
        Process caller = builder.start();
        try {
            assertThat(caller.inputReader(UTF_8).readLine()).isEqualTo("started");
            Path folder = Run.jobFolders(caller.pid(), TemporarySpace.FOLDER).getFirst();
            assertThat(folder).isDirectoryContaining("glob:**_segment.*");
            Scratch.clearLeftovers();
            assertThat(folder).as("a live run's folder").exists();

            String pids = Stream.concat(caller.descendants(), Stream.of(caller.toHandle()))
                    .map(process -> " " + process.pid())
                    .collect(Collectors.joining());
            String kill = "kill -" + signal + pids;
            ChildProcess.succeeds(List.of(
                    "sh",
                    "-c",
                    signal.equals("KILL")
                            ? kill
                            : "for i in 1 2 3 4; do " + kill + "; sleep 0.05; done; kill " + caller.pid()));
            assertThat(caller.waitFor(Rig.PATIENT)).isTrue();
            if (signal.equals("KILL")) {
                Scratch.clearLeftovers();
            }
            Run.assertNothingLeftOf(folder, 5);
            assertThat(Path.of(folder + ".lock")).doesNotExist();
        } finally {
            ChildJvm.kill(caller.toHandle());
        }
    }

    private ProcessBuilder inOwnNetwork(Path mpirun) {
        List<String> command = new ArrayList<>(Namespaces.enterLoopbackOnly());
        command.addAll(ChildJvm.command(DefaultsTest.class, List.of()));
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.environment().put(MpiInstallation.VARIABLE, mpirun.toString());
        return builder;
    }

    private List<String> output(ProcessBuilder builder) throws Exception {
        Run run = Run.of(builder, scratch);
        assertThat(run.status()).as(run.err()).isZero();
        return run.out().lines().toList();
    }

    private Path script(String name, String text) throws IOException {
        Path file = Files.writeString(
                Files.createDirectories(scratch.resolve("bin")).resolve(name), "#!/bin/sh\n" + text + "\n");
        return Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwx------"));
    }
}
