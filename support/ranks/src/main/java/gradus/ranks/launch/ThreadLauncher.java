package gradus.ranks.launch;

import gradus.ranks.internal.Link;
import gradus.ranks.internal.ThreadLink;

/** Ranks as threads of the caller's JVM. They cannot be killed, so after a fault they are interrupted. */
record ThreadLauncher() implements RankLauncher {

    @Override
    public String description() {
        return "threads";
    }

    @Override
    public void startThreads(int ranks, JobFolder folder) {
        for (Link link : ThreadLink.group(ranks)) {
            // The caller has to accept connections meanwhile: a system may queue as few as 128.
            Thread.ofPlatform().daemon().start(() -> {
                var _ = folder.serve(link.rank(), new ThreadGroup("rank-" + link.rank()), () -> link);
            });
        }
    }
}
