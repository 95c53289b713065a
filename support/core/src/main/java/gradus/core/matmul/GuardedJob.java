package gradus.core.matmul;

import gradus.core.ExclusiveUse;
import java.util.function.Supplier;

/**
 * A job that refuses misuse with an {@link IllegalStateException}, where it would otherwise answer wrongly or hang: a
 * second thread while one is inside, any step after {@link #close}, and steps out of order. It also checks the arrays.
 * Every shipped job extends it and supplies the {@code do} methods, which need none of these checks.
 */
public abstract class GuardedJob implements MatmulJob {

    /** How far the current product has come. A step that throws leaves the job at the stage that it needed. */
    protected enum Stage {
        EMPTY,
        LOADED,
        COMPUTED
    }

    private final Shape shape;
    private final ExclusiveUse use = new ExclusiveUse("job");
    private Stage stage = Stage.EMPTY;

    protected GuardedJob(Shape shape) {
        this.shape = shape;
    }

    /** The arrays are known to fit the shape. */
    protected abstract void doLoad(float[] a, float[] b, float[] c);

    protected abstract Minima doRun();

    protected void doFetch() {}

    /** Override it to overlap the three steps. The arrays must stay loaded afterwards. */
    protected Minima doMultiply(float[] a, float[] b, float[] c) {
        doLoad(a, b, c);
        Minima minima = doRun();
        doFetch();
        return minima;
    }

    /** Called once at most. */
    protected void doClose() {}

    protected final Shape shape() {
        return shape;
    }

    @Override
    public final void load(float[] a, float[] b, float[] c) {
        shape.requireFits(a, b, c);
        step(Stage.EMPTY, Stage.LOADED, () -> doLoad(a, b, c));
    }

    @Override
    public final Minima run() {
        return step(Stage.LOADED, Stage.COMPUTED, this::doRun);
    }

    @Override
    public final void fetch() {
        step(Stage.COMPUTED, Stage.COMPUTED, () -> {
            doFetch();
            use.fetched();
        });
    }

    @Override
    public final Minima multiply(float[] a, float[] b, float[] c) {
        shape.requireFits(a, b, c);
        return step(Stage.EMPTY, Stage.COMPUTED, () -> {
            use.fetched();
            return doMultiply(a, b, c);
        });
    }

    @Override
    public final void close() {
        use.close(this::doClose);
    }

    /**
     * Does one step, if the job is open, idle and at least at the stage that the step {@code needs}. A step that needs
     * only {@link Stage#EMPTY} starts a new product. A job with steps of its own calls this too.
     */
    protected final <T> T step(Stage needs, Stage leaves, Supplier<T> work) {
        try (var _ = use.enterOpen()) {
            if (needs == Stage.EMPTY) {
                use.loading();
            }
            use.requireOwnLoad();
            if (stage.compareTo(needs) < 0) {
                throw new IllegalStateException(
                        needs == Stage.LOADED ? "load comes before run" : "run comes before fetch");
            }
            stage = needs;
            T result = work.get();
            stage = leaves;
            return result;
        }
    }

    /** As {@link #step(Stage, Stage, Supplier)}, for a step that has no result. */
    protected final void step(Stage needs, Stage leaves, Runnable work) {
        step(needs, leaves, () -> {
            work.run();
            return leaves;
        });
    }
}
