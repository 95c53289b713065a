package gradus.ranks.launch;

import gradus.ranks.internal.Link;
import gradus.ranks.internal.ThreadLink;
import java.util.List;

/** Ranks as threads of the caller's JVM. They cannot be killed, so after a fault they are interrupted. */
record ThreadLauncher() implements RankLauncher {

    @Override
    public String description() {
        return "threads";
    }

    @Override
    public void startThreads(JobFolder folder) {
        List<Link> links = ThreadLink.group(folder.ranks());
        for (int next = 0; next < links.size(); next++) {
            int rank = next;
            // The caller has to accept connections meanwhile: a system may queue as few as 128.
            Thread.ofPlatform().daemon().start(() -> {
                var _ = folder.serve(rank, new ThreadGroup("rank-" + rank), () -> links.get(rank));
            });
        }
    }
}
