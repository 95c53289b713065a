package gradus.ranks.launch;

import gradus.ranks.internal.MpiInstallation.Flavor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Tells from a process's environment whether the user's {@code mpirun} or {@code srun} started it as a rank. */
record LauncherEnvironment(Map<String, String> variables, long pid) {
    static final LauncherEnvironment HERE =
            new LauncherEnvironment(System.getenv(), ProcessHandle.current().pid());

    /** A launcher that can introduce its processes to each other sets one of these. */
    private static final List<String> PROCESS_MANAGERS = List.of("PMIX_RANK", "PMI_RANK", "PALS_RANKID");

    /** Whose {@code mpirun} it was; empty under Slurm, or with no launcher. */
    Optional<Flavor> mpirun() {
        if (variables.containsKey("OMPI_COMM_WORLD_SIZE")) {
            return Optional.of(Flavor.OPEN_MPI);
        }
        return Optional.of(Flavor.MPICH)
                .filter(_ -> variables.containsKey("MPI_LOCALNRANKS") && variables.containsKey("PMI_SIZE"));
    }

    /** How many processes were launched; 0 if this one is on its own. */
    int processes() {
        if (mpirun().isPresent()) {
            return (int) number(mpirun().orElseThrow() == Flavor.OPEN_MPI ? "OMPI_COMM_WORLD_SIZE" : "PMI_SIZE");
        }
        // Slurm's variables also reach whatever is typed in the shell of `srun -n 4 --pty bash`, where no peer will
        // come.
        int tasks = (int) number("SLURM_STEP_NUM_TASKS");
        boolean isTask = number("SLURM_TASK_PID") == pid;
        boolean isInTasksScript = PROCESS_MANAGERS.stream().anyMatch(variables::containsKey) && !isInSlurmShell();
        return tasks > 1 && (isTask || isInTasksScript) ? tasks : 0;
    }

    /** A further srun from such a shell passes the variable on, but its tasks read from a pipe and not a terminal. */
    private boolean isInSlurmShell() {
        if (!variables.containsKey("SLURM_PTY_PORT")) {
            return false;
        }
        try {
            return Files.readSymbolicLink(Path.of("/proc/" + number("SLURM_TASK_PID") + "/fd/0"))
                    .startsWith("/dev/pts");
        } catch (IOException taskHasGone) {
            return true;
        }
    }

    private long number(String variable) {
        String value = variables.getOrDefault(variable, "");
        return value.matches("\\d{1,9}") ? Long.parseLong(value) : 0;
    }
}
