package gradus.mpi.internal.ep;

import gradus.core.ep.EpOptions;
import gradus.ranks.comm.Comm;
import gradus.ranks.launch.RankGroup;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Where the ranks of a group run: for each, the lowest rank on its host. */
record Hosts(List<Integer> byRank) {

    static Hosts of(RankGroup<Comm> group) {
        return new Hosts(group.call("locate", Comm::firstOnHost));
    }

    int count() {
        return (int) byRank.stream().distinct().count();
    }

    /** Why these ranks cannot form the nodes that the options ask for, and the cure; empty if they can. */
    Optional<String> obstacle(EpOptions options) {
        int perNode = options.ranksPerNode().orElse(1);
        return IntStream.range(0, byRank.size())
                .filter(rank -> !byRank.get(rank).equals(byRank.get(rank - rank % perNode)))
                .mapToObj(rank -> "Ranks " + (rank - rank % perNode) + " and " + rank + " are on different hosts, so"
                        + " they cannot share the memory of a node of " + perNode + ". Give --ranks-per-node a number"
                        + " that divides each host's ranks, and have the launcher fill one host after another.")
                .findFirst();
    }
}
