package gradus.core.matmul;

import gradus.core.Rung;
import gradus.core.Settings;
import gradus.core.Tier;
import gradus.core.UnavailableException;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** Picks the rung that declares the lowest cost for a shape. It knows none of them by name. */
public final class Auto implements MatmulVariant {
    /** Stands for the products that are large enough to need a warm kernel, and too small to start a GPU for. */
    private static final Shape TYPICAL = Shape.square(1024);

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
        return cheapest(Matmul.variants(), shape, settings, _ -> 0);
    }

    @Override
    public MatmulVariant resolveOnce(Shape shape, Settings settings) {
        return cheapest(Matmul.variants(), shape, settings, rung -> rung.startSeconds(shape, settings));
    }

    @Override
    public MatmulJob prepare(Shape shape, Settings settings) {
        return resolve(shape, settings).prepare(shape, settings);
    }

    @Override
    public void warmUp(Settings settings) {
        resolveOnce(TYPICAL, settings).warmUp(settings);
    }

    @Override
    public void warmUp(Shape shape, Settings settings) {
        resolve(shape, settings).warmUp(shape, settings);
    }

    /** The ladder has the CPU rungs first, so their best is known before a GPU rung is asked anything. */
    static MatmulVariant cheapest(
            List<MatmulVariant> ladder, Shape shape, Settings settings, ToDoubleFunction<MatmulVariant> startSeconds) {
        MatmulVariant best = null;
        double bestSeconds = Double.POSITIVE_INFINITY;
        for (MatmulVariant variant : ladder) {
            if (variant.role() != Role.RUNG || variant.accuracy().normWise()) {
                continue;
            }
            if (settings.simulated() && variant.rung().tier().onGpu()) {
                continue; // The simulated GPU runs only what is asked for by name.
            }
            // Looking for a GPU's obstacle starts its driver, so a rung that cannot win is not asked.
            boolean cannotWin = variant.rung().tier().onGpu()
                    && startSeconds.applyAsDouble(variant) + variant.leastSeconds(shape) >= bestSeconds;
            if (cannotWin || variant.obstacle(settings).isPresent()) {
                continue;
            }
            double seconds = startSeconds.applyAsDouble(variant)
                    + variant.estimateSeconds(shape, settings).orElse(Double.POSITIVE_INFINITY);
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
