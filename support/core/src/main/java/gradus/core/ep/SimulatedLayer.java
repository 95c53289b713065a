package gradus.core.ep;

import gradus.core.BadInputException;
import java.util.Locale;

/** How much work a layer is for the simulated GPU, which runs a few million warp instructions a second. */
public final class SimulatedLayer {
    /** About half a minute. */
    private static final double MOST_STEPS = 1e8;

    private SimulatedLayer() {}

    /** Roughly the warp instructions of the rung that needs the most. */
    public static double steps(EpShape shape, EpOptions options) {
        return forExperts(shape, options) + shape.maxTokens() * forEachToken(shape, options);
    }

    /** Refuses a layer that would take too long, and names one that would not. */
    public static void requireQuick(EpShape shape, EpOptions options) {
        if (steps(shape, options) > MOST_STEPS) {
            int tokens = (int) ((MOST_STEPS - forExperts(shape, options)) / forEachToken(shape, options));
            String network = options.expert() instanceof Expert.Network ? " --inner 64" : "";
            throw new BadInputException(String.format(
                    Locale.ROOT,
                    "This layer would take too long on the simulated GPU: up to %,.0f million warp instructions, at a"
                            + " few million a second. Try %s.",
                    steps(shape, options) / 1e6,
                    tokens >= 1
                            ? "--tokens " + Integer.highestOneBit(tokens)
                            : "--ranks 4 --experts 16 --top-k 4 --tokens 32 --hidden 256" + network));
        }
    }

    /** What does not depend on the tokens: the layout's tables, and each expert's last, partly empty tile of rows. */
    private static double forExperts(EpShape shape, EpOptions options) {
        return shape.experts() * (200.0 * shape.ranks() + 64 * inNetwork(shape, options));
    }

    /** One more token on every rank. */
    private static double forEachToken(EpShape shape, EpOptions options) {
        return (double) shape.ranks() * shape.topK() * (500 + 5.0 * shape.hidden() + inNetwork(shape, options));
    }

    private static double inNetwork(EpShape shape, EpOptions options) {
        return options.expert() instanceof Expert.Network network ? network.flops(shape.hidden()) / 32 : 0;
    }
}
