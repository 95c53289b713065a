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
        for (int rank = 0; rank < links.size(); rank++) {
            Link link = links.get(rank);
            var _ = folder.serve(rank, () -> link);
        }
    }
}
