package gradus.core.ep;

import gradus.core.BadInputException;
import gradus.core.Words;
import java.io.Serializable;
import java.util.OptionalInt;

/**
 * How a layer's rows travel, and what its experts compute. Start from {@link #defaults}.
 *
 * @param format what dispatch casts the tokens to. An expert's input is that, decoded and rounded to BF16.
 * @param logFmt whether combine sends its rows in LogFMT-10 instead of BF16
 * @param nodeSize see {@link #ranksPerNode}; 0 for one hop
 */
public record EpOptions(Mode mode, RowFormat format, Path path, boolean logFmt, Expert expert, int nodeSize)
        implements Serializable {

    /** What a row stands for, and so where the weights are applied. */
    public enum Mode {
        /** A row for each token and rank. The rank weights and sums its experts' outputs; combine sums the ranks. */
        NORMAL,
        /** A row for each token and expert. Combine weights and sums them all. */
        LOW_LATENCY
    }

    /** How ranks that run side by side move rows in normal mode. The results are the same. */
    public enum Path {
        /** Each row is written once, into its final place. */
        DIRECT,
        /** Rows stream through small rings, under flow control. */
        RING
    }

    private static final int ONE_HOP = 0;

    public EpOptions {
        LayerLimits.within("The ranks in a node", nodeSize, ONE_HOP, LayerLimits.RANKS);
        if (logFmt && mode != Mode.LOW_LATENCY) {
            throw new BadInputException("Only low-latency combine can send LogFMT. Choose that mode, or leave it off.");
        }
    }

    /** Normal mode on the direct path, in BF16, with identity experts. */
    public static EpOptions defaults() {
        return new EpOptions(Mode.NORMAL, RowFormat.BF16, Path.DIRECT, false, new Expert.Identity(), ONE_HOP);
    }

    /** How many consecutive ranks form a node, if rows take two hops; empty if they go straight to their ranks. */
    public OptionalInt ranksPerNode() {
        return nodeSize == ONE_HOP ? OptionalInt.empty() : OptionalInt.of(nodeSize);
    }

    public EpOptions withMode(Mode mode) {
        return new EpOptions(mode, format, path, logFmt, expert, nodeSize);
    }

    public EpOptions withFormat(RowFormat format) {
        return new EpOptions(mode, format, path, logFmt, expert, nodeSize);
    }

    public EpOptions withPath(Path path) {
        return new EpOptions(mode, format, path, logFmt, expert, nodeSize);
    }

    public EpOptions withLogFmt(boolean logFmt) {
        return new EpOptions(mode, format, path, logFmt, expert, nodeSize);
    }

    public EpOptions withExpert(Expert expert) {
        return new EpOptions(mode, format, path, logFmt, expert, nodeSize);
    }

    /**
     * A token crosses the network once for each node that wants it, and is forwarded there through shared memory. Each
     * node's sum is rounded on the way back. A variant with no network takes one hop all the same.
     */
    public EpOptions withRanksPerNode(int ranksPerNode) {
        LayerLimits.within("The ranks in a node", ranksPerNode, 1, LayerLimits.RANKS);
        return new EpOptions(mode, format, path, logFmt, expert, ranksPerNode);
    }

    /** Undoes {@link #withRanksPerNode}. */
    public EpOptions withOneHop() {
        return new EpOptions(mode, format, path, logFmt, expert, ONE_HOP);
    }

    /** In the command line's words, such as "normal, bf16, ring path, scale experts". */
    @Override
    public String toString() {
        String route = mode == Mode.NORMAL ? ", " + Words.of(path) + " path" : logFmt ? ", LogFMT combine" : "";
        String nodes = nodeSize == ONE_HOP ? "" : ", nodes of " + nodeSize;
        return Words.of(mode) + ", " + Words.of(format) + route + nodes + ", " + expert.name() + " experts";
    }
}
