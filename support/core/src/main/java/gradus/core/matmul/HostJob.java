package gradus.core.matmul;

import org.jspecify.annotations.Nullable;

/** A job that works in the caller's own arrays, so that there is nothing to load or fetch. */
public abstract class HostJob implements MatmulJob {

    /** A whole product as one function. */
    @FunctionalInterface
    public interface Kernel {
        Minima compute(Shape shape, float[] a, float[] b, float[] c);
    }

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Loaded(float[] a, float[] b, float[] c) {}

    private final Shape shape;
    private @Nullable Loaded loaded;

    protected HostJob(Shape shape) {
        this.shape = shape;
    }

    /** The job of a variant that keeps nothing between products. */
    public static MatmulJob of(Shape shape, Kernel kernel) {
        return new HostJob(shape) {
            @Override
            protected Minima compute(float[] a, float[] b, float[] c) {
                return kernel.compute(shape, a, b, c);
            }
        };
    }

    /** Writes all of {@code c} and returns its minima. The arrays are known to fit the shape. */
    protected abstract Minima compute(float[] a, float[] b, float[] c);

    protected final Shape shape() {
        return shape;
    }

    @Override
    public final void load(float[] a, float[] b, float[] c) {
        shape.requireFits(a, b, c);
        loaded = new Loaded(a, b, c);
    }

    @Override
    public final Minima run() {
        if (loaded == null) {
            throw new IllegalStateException("load comes before run");
        }
        return compute(loaded.a, loaded.b, loaded.c);
    }
}
