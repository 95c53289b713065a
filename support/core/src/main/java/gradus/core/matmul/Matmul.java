package gradus.core.matmul;

import gradus.core.Settings;
import gradus.core.Variants;
import java.util.List;

/**
 * The simple way to multiply:
 *
 * {@snippet :
 * Minima minima = Matmul.multiply(new Shape(m, n, k), a, b, c);
 * }
 *
 * For many products of one shape, {@link #prepare} a job once and reuse it.
 */
public final class Matmul {
    /** The name of the default variant, which picks the fastest rung for the machine and the shape. */
    public static final String AUTO = "auto";

    private Matmul() {}

    /**
     * Writes A·B to {@code c} and returns the two smallest cells. It takes the rung that ends this one product soonest,
     * counting the time to start threads or a GPU.
     */
    public static Minima multiply(Shape shape, float[] a, float[] b, float[] c) {
        shape.requireFits(a, b, c);
        Settings settings = Settings.defaults();
        try (MatmulJob job = variant(AUTO).resolveOnce(shape, settings).prepare(shape, settings)) {
            return job.multiply(a, b, c);
        }
    }

    /** A job of the named variant, or an {@link gradus.core.UnavailableException} if it cannot run here. */
    public static MatmulJob prepare(String name, Shape shape, Settings settings) {
        MatmulVariant variant = variant(name);
        variant.requireAvailable(settings);
        return variant.prepare(shape, settings);
    }

    /** The variants on the class path, in ladder order. */
    public static List<MatmulVariant> variants() {
        return Variants.of(MatmulVariant.class);
    }

    public static MatmulVariant variant(String name) {
        return Variants.named(MatmulVariant.class, name);
    }
}
