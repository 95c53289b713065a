package gradus.core.matmul;

import gradus.core.Rung;
import gradus.core.Settings;
import gradus.core.Tier;
import gradus.core.UnavailableException;
import java.util.List;

/** Picks the rung that declares the lowest cost for a shape. It knows none of them by name. */
public final class Auto implements MatmulVariant {
    /** No GPU round trip is this short, so a product that the CPU ends sooner never waits for a driver to start. */
    private static final double SHORTEST_GPU_SECONDS = 30e-6;

    /** Stands for the products that are large enough to need a warm kernel. */
    private static final Shape LARGE = Shape.square(2048);

    @Override
    public Rung rung() {
        return new Rung(Matmul.AUTO, Tier.MULTICORE, 0, "the fastest rung for this machine and shape");
    }

    @Override
    public Role role() {
        return Role.CHOOSER;
    }

    @Override
    public MatmulVariant resolve(Shape shape, Settings settings) {
        return cheapest(Matmul.variants(), shape, settings);
    }

    @Override
    public MatmulJob prepare(Shape shape, Settings settings) {
        return resolve(shape, settings).prepare(shape, settings);
    }

    @Override
    public void warmUp(Settings settings) {
        resolve(LARGE, settings).warmUp(settings);
    }

    static MatmulVariant cheapest(List<MatmulVariant> ladder, Shape shape, Settings settings) {
        MatmulVariant best = null;
        double bestSeconds = Double.POSITIVE_INFINITY;
        for (MatmulVariant variant : ladder) {
            boolean eligible = variant.role() == Role.RUNG && variant.accuracy() instanceof Accuracy.PerCell;
            boolean hopeless = variant.rung().tier().onGpu() && bestSeconds < SHORTEST_GPU_SECONDS;
            if (!eligible || hopeless || variant.obstacle(settings).isPresent()) {
                continue;
            }
            double seconds = variant.estimateSeconds(shape, settings).orElse(Double.POSITIVE_INFINITY);
            if (seconds < bestSeconds) {
                best = variant;
                bestSeconds = seconds;
            }
        }
        if (best == null) {
            throw new UnavailableException(
                    "auto has no rung to choose from. Put gradus-sequential or a faster module on the class path.");
        }
        return best;
    }
}
