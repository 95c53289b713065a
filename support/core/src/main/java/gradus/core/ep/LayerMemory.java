package gradus.core.ep;

import gradus.core.BadInputException;
import gradus.core.Memory;
import gradus.core.Settings;
import gradus.core.ep.EpOptions.Mode;

/** Refuses a layer that is too large for this machine or for a variant, before anything is allocated for it. */
public final class LayerMemory {
    /** The heap for one slot of one token or row: its id and weight, in the few copies that routes and checks keep. */
    private static final int SLOT_BYTES = 32;

    private LayerMemory() {}

    /** The quick check, which needs no routing: room for the tokens of all ranks, their output and their routes. */
    public static void requireRoomForBatch(long tokens, int hidden, int topK) {
        requireMemory("A batch of " + tokens + " tokens", 2 * rowBytes(tokens, hidden));
        Memory.requireHeap("The routing of " + tokens + " tokens", (long) ((double) tokens * topK * SLOT_BYTES));
    }

    /** Room for a whole run. */
    public static void requireRoom(EpVariant variant, EpShape shape, EpOptions options, Settings settings) {
        if (shape.ranks() > variant.maxRanks()) {
            throw new BadInputException(variant.name() + " runs at most " + variant.maxRanks() + " ranks, not "
                    + shape.ranks() + ". Use fewer, or another variant.");
        }
        requireWholeNodes(shape.ranks(), options);
        double slots = (double) shape.ranks() * shape.maxRows() * (options.mode() == Mode.NORMAL ? shape.topK() : 1);
        double heap = slots * SLOT_BYTES + (double) shape.ranks() * shape.experts() * 2 * Integer.BYTES;
        if (options.expert() instanceof Expert.Network network) {
            long weights = (long) shape.hidden() * network.inner();
            LayerLimits.within("The weights in one layer of an expert", weights, 1, LayerLimits.ARRAY);
            // A CPU variant keeps every expert's weights. Uploading them, or checking, takes one expert's on each core.
            int kept = variant.rung().tier().onGpu() ? 0 : shape.experts();
            int passing = Math.min(shape.experts(), Runtime.getRuntime().availableProcessors());
            heap += (double) (kept + passing) * network.matrices() * weights * Float.BYTES;
        }
        String what = "This layer on " + variant.name();
        double batch = 2 * rowBytes((long) shape.ranks() * shape.maxTokens(), shape.hidden());
        requireMemory(what, batch + heap + variant.memoryBytes(shape, options, settings));
        Memory.requireHeap(what, (long) heap);
    }

    public static void requireWholeNodes(int ranks, EpOptions options) {
        int perNode = options.ranksPerNode().orElse(1);
        if (ranks % perNode != 0) {
            throw new BadInputException(ranks + " ranks do not make whole nodes of " + perNode
                    + ". Give --ranks-per-node a number that divides the ranks.");
        }
    }

    /** The bytes of so many BF16 rows. A double cannot overflow, and its cast to long saturates. */
    public static double rowBytes(long rows, int hidden) {
        return (double) rows * RowFormat.BF16.pitch(hidden);
    }

    public static void requireMemory(String what, double bytes) {
        Memory.require(what, (long) bytes, Memory.available(), "this machine", "Use fewer ranks, tokens or channels.");
    }
}
