package gradus.core.ep.layer;

import gradus.core.ep.EpJob;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The bytes that one round put on each kind of link, counted as they were sent: rows, labels and counts, over all
 * ranks. What a rank keeps for itself is on no link. The components are JSON keys.
 *
 * @param ranksPerNode null if the rows took one hop; a node is then a host
 * @param flatLinkBytes of the same batch on one hop, between the same nodes
 */
public record Links(String transport, int hosts, @Nullable Integer ranksPerNode, Bytes linkBytes, Bytes flatLinkBytes)
        implements Serializable {

    /** Between nodes, and between the ranks of one node. */
    public record Bytes(long dispatchNetwork, long dispatchNode, long combineNetwork, long combineNode)
            implements Serializable {
        public static Bytes sum(List<Bytes> parts) {
            return new Bytes(
                    parts.stream().mapToLong(Bytes::dispatchNetwork).sum(),
                    parts.stream().mapToLong(Bytes::dispatchNode).sum(),
                    parts.stream().mapToLong(Bytes::combineNetwork).sum(),
                    parts.stream().mapToLong(Bytes::combineNode).sum());
        }
    }

    /** A job that has a network, and so takes two hops when the options ask for them. */
    public interface Counter extends EpJob {
        /** After a whole round. A job on two hops also runs one on the flat path, to count that. */
        Links links();
    }

    public static Optional<Links> of(EpJob job) {
        return job instanceof Counter counter ? Optional.of(counter.links()) : Optional.empty();
    }
}
