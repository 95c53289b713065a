package gradus.mpi.internal.ep;

import gradus.core.ep.layer.EpRank;
import gradus.core.ep.layer.Links;
import gradus.core.ep.layer.Step;
import gradus.ranks.comm.Comm;
import java.util.OptionalInt;

/** Reads one rank's byte counters around the steps of a round. Without a size for the nodes, each host is one. */
record Meter(Comm world, OptionalInt ranksPerNode) {

    private record Reading(long network, long node) {}

    Links.Bytes round(EpRank work) {
        Reading start = read(work);
        Step.DISPATCH.takeOn(work);
        Reading dispatched = read(work);
        Step.EXPERTS.takeOn(work);
        Step.COMBINE.takeOn(work);
        Reading end = read(work);
        return new Links.Bytes(
                dispatched.network - start.network,
                dispatched.node - start.node,
                end.network - dispatched.network,
                end.node - dispatched.node);
    }

    private Reading read(EpRank work) {
        long network = 0, node = work.sharedBytes();
        for (int peer = 0; peer < world.size(); peer++) {
            if (sharesNodeWith(peer)) {
                node += world.bytesSentTo(peer);
            } else {
                network += world.bytesSentTo(peer);
            }
        }
        return new Reading(network, node);
    }

    private boolean sharesNodeWith(int peer) {
        return ranksPerNode.isEmpty()
                ? world.sharesHostWith(peer)
                : peer / ranksPerNode.getAsInt() == world.rank() / ranksPerNode.getAsInt();
    }
}
