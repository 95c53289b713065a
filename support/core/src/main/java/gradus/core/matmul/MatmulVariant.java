package gradus.core.matmul;

import gradus.core.Settings;
import gradus.core.Variant;
import gradus.core.Workload;
import java.util.OptionalDouble;

/**
 * One way to compute C = A·B and the two smallest cells of C.
 *
 * <p>It writes every cell of C whatever C held before, never changes A or B, and gives the same bits for the same
 * input and settings.
 */
public interface MatmulVariant extends Variant {

    @Override
    default Workload workload() {
        return Workload.MATMUL;
    }

    /** Sets up whatever can be reused between products of this shape. The caller has checked for an obstacle. */
    MatmulJob prepare(Shape shape, Settings settings);

    default Accuracy accuracy() {
        return Accuracy.PER_CELL;
    }

    /**
     * How long a warm {@link MatmulJob#multiply} should take here, transfers included, for {@code auto} to compare.
     * Empty if it should not pick this variant for this shape. Asked only when there is no obstacle.
     */
    default OptionalDouble estimateSeconds(Shape shape, Settings settings) {
        return OptionalDouble.empty();
    }

    /** The variant that really does the work: this one, unless its role is to choose. */
    default MatmulVariant resolve(Shape shape, Settings settings) {
        return this;
    }

    /** Gets the hot code compiled, and returns as soon as it is. A one-off command calls this while inputs load. */
    default void warmUp(Settings settings) {}
}
