package gradus.ranks.launch;

import gradus.core.BadInputException;
import gradus.ranks.comm.Collectives;
import gradus.ranks.comm.Comm;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** What one rank does in phase "compute" while the others wait for it at a barrier. */
enum Mishap {
    THROW,
    REFUSE,
    KILL,
    FREEZE,
    SLEEP,
    SKIP,
    DEADLOCK,
    COMPUTE_ON_A_WORKER;

    static final long COMPUTE_NANOS = 1_500_000_000;

    void strike(RankGroup<Comm> group, int culprit) {
        group.run("distribution", world -> {
            if (culprit == world.rank()) {
                world.phase("compute");
                if (this == SKIP) {
                    return;
                }
                happen(world);
            }
            world.phase("reduction");
            Collectives.barrier(world);
        });
    }

    void happen(Comm world) {
        switch (this) {
            case THROW -> throw new ArithmeticException("as planned");
            case REFUSE -> throw new BadInputException("Too large.");
            case KILL, FREEZE -> {
                sleep(Duration.ofMillis(100)); // Lets the news of the phase leave the process.
                Run.signal(
                        this == KILL ? "KILL" : "STOP", ProcessHandle.current().pid());
            }
            case SLEEP -> sleep(Rig.PATIENT);
            case DEADLOCK -> world.receive(Check.blank(1), world.rank(), 0);
            case COMPUTE_ON_A_WORKER ->
                CompletableFuture.runAsync(Mishap::compute, task -> new Thread(task).start())
                        .join();
            case SKIP -> {}
        }
    }

    private static void compute() {
        for (long start = System.nanoTime(); System.nanoTime() - start < COMPUTE_NANOS; ) {
            Thread.onSpinWait();
        }
    }

    /** Not a park, which ends at once if an earlier wait left its permit. */
    static void sleep(Duration time) {
        try {
            Thread.sleep(time);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
