package gradus.ranks.launch;

import gradus.ranks.internal.ThreadLink;
import java.util.List;

/** Ranks as threads of the caller's JVM. They cannot be killed, so after a fault they are interrupted. */
record ThreadLauncher() implements RankLauncher {

    @Override
    public String description() {
        return "threads";
    }

    @Override
    public List<ProcessBuilder> launch(JobFolder folder) {
        for (ThreadLink link : ThreadLink.group(folder.ranks())) {
            var _ = folder.serve(link.rank(), () -> link);
        }
        return List.of();
    }
}
