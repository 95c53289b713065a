package gradus.core.ep;

import gradus.core.BadInputException;

/** The largest sizes that a layer may have on any machine. */
public final class LayerLimits {
    public static final int RANKS = 4096;
    public static final int WIDTH = 1 << 20;
    public static final int ARRAY = Integer.MAX_VALUE - 8;
    public static final int HIDDEN = 1 << 28;

    private LayerLimits() {}

    public static void require(int ranks, int experts, int hidden, int topK, int tokens) {
        within("The rank count", ranks, 1, RANKS);
        var _ = new Placement(ranks, within("The expert count", experts, 1, WIDTH));
        within("The hidden size", hidden, 1, HIDDEN);
        within("Top-k", topK, 1, WIDTH);
        within("A rank's token count", tokens, 0, ARRAY / topK);
    }

    public static int within(String what, long value, int least, int most) {
        if (value < least || value > most) {
            throw new BadInputException(what + " must be from " + least + " to " + most + ", not " + value + ".");
        }
        return (int) value;
    }
}
