package gradus.core.matmul;

/** A job that works in the caller's own arrays, so that there is nothing to load or fetch. */
public abstract class HostJob extends GuardedJob {

    /** A whole product as one function. */
    @FunctionalInterface
    public interface Kernel {
        Minima compute(Shape shape, float[] a, float[] b, float[] c);
    }

    private float[] a = {}, b = {}, c = {};

    protected HostJob(Shape shape) {
        super(shape);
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

    @Override
    protected final void doLoad(float[] a, float[] b, float[] c) {
        this.a = a;
        this.b = b;
        this.c = c;
    }

    @Override
    protected final Minima doRun() {
        return compute(a, b, c);
    }
}
