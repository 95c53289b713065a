package gradus.ranks.launch;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;

/** Keeps the ranks of finished jobs for a while, since starting them takes a second and a small job a millisecond. */
final class RankPool {
    private static final int MOST = 3;
    private static final int KEEP_SECONDS = 15;

    /** {@code since} tells a crew's later spells of idleness from this one. */
    private record Idle(RankLauncher launcher, RankProcesses crew, long since) {}

    /** Whoever removes an entry owns its crew. */
    private static final List<Idle> IDLE = new CopyOnWriteArrayList<>();

    private RankPool() {}

    static Optional<RankProcesses> take(RankLauncher launcher, int ranks) {
        for (Idle idle : List.copyOf(IDLE)) {
            RankProcesses crew = idle.crew();
            if (idle.launcher().equals(launcher) && crew.site().lines().size() == ranks && IDLE.remove(idle)) {
                if (crew.isHealthy()) {
                    return Optional.of(crew);
                }
                crew.site().kill();
            }
        }
        return Optional.empty();
    }

    static void keep(RankLauncher launcher, RankProcesses crew) {
        Idle idle = new Idle(launcher, crew, System.nanoTime());
        IDLE.add(idle);
        List.copyOf(IDLE).reversed().stream().skip(MOST).forEach(RankPool::dismiss);
        CompletableFuture.delayedExecutor(KEEP_SECONDS, TimeUnit.SECONDS).execute(() -> dismiss(idle));
    }

    static void dismissAll() {
        IDLE.forEach(RankPool::dismiss);
    }

    private static void dismiss(Idle idle) {
        if (IDLE.remove(idle)) {
            idle.crew().site().dismiss();
        }
    }
}
