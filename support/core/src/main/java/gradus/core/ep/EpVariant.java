package gradus.core.ep;

import gradus.core.Settings;
import gradus.core.Variant;

/**
 * One way to run a mixture-of-experts layer over ranks. It writes every row of the output, never changes the batch, and
 * gives the same bits as every other variant, unless the options include an {@link Expert.Network}, LogFMT or two hops.
 *
 * <p>A yardstick computes no layer. Its dispatch and combine each copy half the bytes that the real step must read and
 * write, and its {@link EpJob#fetch} throws if the copy is wrong.
 */
public interface EpVariant extends Variant {

    String WORKLOAD = "ep";

    @Override
    default String workload() {
        return WORKLOAD;
    }

    /** Sets up the ranks and their buffers. The caller has checked for an obstacle, and for enough memory. */
    EpJob prepare(EpShape shape, EpOptions options, Settings settings);

    /** About how much of this host's memory a job takes, beside the batch and the output. */
    default long memoryBytes(EpShape shape, EpOptions options, Settings settings) {
        return 0;
    }

    /** How many threads move rows. */
    default int threads(int ranks, Settings settings) {
        return rung().tier().usesThreads() ? settings.threads() : 1;
    }

    /** The most ranks that it can run. */
    default int maxRanks() {
        return LayerLimits.RANKS;
    }

    /** Whether it can have so many ranks here, in the nodes that the options ask for. Only a network has nodes. */
    default boolean canPlace(int ranks, EpOptions options, Settings settings) {
        return options.ranksPerNode().isEmpty() && ranks <= maxRanks();
    }
}
