package gradus.ranks.launch;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;

/** Keeps the ranks of finished jobs for a while, since starting them takes a second and a small job a millisecond. */
public final class RankPool {
    private static final int MOST = 3;
    private static final int KEEP_SECONDS = 15;

    /** {@code since} tells this entry from a later one for the same ranks. */
    private record Idle(LocalRanks processes, long since) {}

    /** Whoever removes an entry owns its ranks. */
    private static final List<Idle> IDLE = new CopyOnWriteArrayList<>();

    private RankPool() {}

    static Optional<RunningRanks> take(RankLauncher launcher, int ranks) {
        for (Idle idle : List.copyOf(IDLE)) {
            LocalRanks processes = idle.processes();
            if (processes.launcher.equals(launcher) && processes.size() == ranks && IDLE.remove(idle)) {
                if (processes.isHealthy()) {
                    return Optional.of(processes);
                }
                processes.kill();
            }
        }
        return Optional.empty();
    }

    static void keep(LocalRanks processes) {
        Idle idle = new Idle(processes, System.nanoTime());
        IDLE.add(idle);
        List.copyOf(IDLE).reversed().stream().skip(MOST).forEach(RankPool::dismiss);
        CompletableFuture.delayedExecutor(KEEP_SECONDS, TimeUnit.SECONDS).execute(() -> dismiss(idle));
    }

    /** Ends the ranks that earlier jobs left idle, which otherwise go after some seconds or with this JVM. */
    public static void dismissAll() {
        IDLE.forEach(RankPool::dismiss);
    }

    private static void dismiss(Idle idle) {
        if (IDLE.remove(idle)) {
            idle.processes().dismiss();
        }
    }
}
