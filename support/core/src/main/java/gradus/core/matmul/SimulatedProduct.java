package gradus.core.matmul;

import gradus.core.BadInputException;
import java.util.Locale;

/** How much work a product is for the simulated GPU, which runs a few million warp instructions a second. */
public final class SimulatedProduct {
    /** About half a minute. */
    private static final double MOST_STEPS = 1e8;

    private SimulatedProduct() {}

    /** Roughly the warp instructions of the rung that needs the most. A tile costs as much however little is in it. */
    public static double steps(Shape shape) {
        double threadPerCell = (double) shape.m() * Math.ceilDiv(shape.n(), 32) * (11.0 * shape.k() + 60);
        double tiles = (double) Math.ceilDiv(shape.m(), 128) * Math.ceilDiv(shape.n(), 128);
        return Math.max(threadPerCell, tiles * (850.0 * shape.k() + 25_000));
    }

    public static boolean isQuick(Shape shape) {
        return steps(shape) <= MOST_STEPS;
    }

    /** Refuses a product that would take too long, and names one that would not. */
    public static void requireQuick(Shape shape) {
        Shape smaller = shape;
        while (!isQuick(smaller)) {
            int limit = Integer.highestOneBit(Math.max(smaller.m(), Math.max(smaller.n(), smaller.k())) - 1);
            smaller = new Shape(Math.min(shape.m(), limit), Math.min(shape.n(), limit), Math.min(shape.k(), limit));
        }
        if (!smaller.equals(shape)) {
            throw new BadInputException(String.format(
                    Locale.ROOT,
                    "A %s product would take too long on the simulated GPU: up to %,.0f million warp instructions, at a"
                            + " few million a second. Try --size %s.",
                    shape,
                    steps(shape) / 1e6,
                    smaller.equals(Shape.square(smaller.m())) ? smaller.m() : smaller));
        }
    }
}
