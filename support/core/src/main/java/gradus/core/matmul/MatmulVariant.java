package gradus.core.matmul;

import gradus.core.Settings;
import gradus.core.Variant;
import java.util.OptionalDouble;

/**
 * One way to compute C = A·B and the two smallest cells of C.
 *
 * <p>It writes every cell of C whatever C held before, never changes A or B, and gives the same bits for the same
 * input and settings.
 */
public interface MatmulVariant extends Variant {

    String WORKLOAD = "matmul";

    @Override
    default String workload() {
        return WORKLOAD;
    }

    /** Sets up whatever can be reused between products of this shape. The caller has checked for an obstacle. */
    MatmulJob prepare(Shape shape, Settings settings);

    default Accuracy accuracy() {
        return Accuracy.PER_CELL;
    }

    /**
     * How long a warm {@link MatmulJob#multiply} should take here, transfers included, for {@code auto} to compare and
     * for {@code bench} to plan with. Empty if {@code auto} should not pick this variant for this shape, as when rounding
     * would spoil so long a sum. Asked only when there is no obstacle.
     */
    default OptionalDouble estimateSeconds(Shape shape, Settings settings) {
        return OptionalDouble.empty();
    }

    /**
     * A lower bound of {@link #estimateSeconds} on any GPU. A GPU rung is asked before {@link #obstacle}, and must start
     * nothing: if another rung beats this bound, {@code auto} never starts this one's driver.
     */
    default double leastSeconds(Shape shape) {
        return rung().tier().onGpu() ? 30e-6 + shape.bytes() / 50e9 : 0; // A round trip, and PCIe 5.
    }

    /**
     * What a single product pays besides {@link #estimateSeconds}, in this process as it is now: starting a driver or
     * threads, and allocating buffers. A GPU rung is asked before {@link #obstacle}, and must start nothing.
     */
    default double startSeconds(Shape shape, Settings settings) {
        return rung().tier().onGpu() ? 1 : 0;
    }

    /** The variant that does the work of a job that will be reused: this one, unless its role is to choose. */
    default MatmulVariant resolve(Shape shape, Settings settings) {
        return this;
    }

    /** As {@link #resolve}, for a single product, which also pays {@link #startSeconds}. */
    default MatmulVariant resolveOnce(Shape shape, Settings settings) {
        return resolve(shape, settings);
    }

    /** Gets the hot code of large products compiled, and returns as soon as it is. */
    default void warmUp(Settings settings) {}

    /** As {@link #warmUp(Settings)}, for the kernel that this shape will get. */
    default void warmUp(Shape shape, Settings settings) {
        warmUp(settings);
    }
}
