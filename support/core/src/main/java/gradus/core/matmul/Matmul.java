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

    /** Writes A·B to {@code c} with {@code auto} on the whole machine, and returns the two smallest cells. */
    public static Minima multiply(Shape shape, float[] a, float[] b, float[] c) {
        try (MatmulJob job = prepare(AUTO, shape, Settings.defaults())) {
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
