package gradus.harness.matmul;

import gradus.core.matmul.MatmulJob;
import gradus.core.matmul.Matrix.Cells;
import gradus.core.matmul.Shape;
import java.util.function.BiConsumer;

/**
 * One input of the conformance suite, and how its product is judged.
 *
 * @param threads 0 leaves the count to the settings
 */
record Case(String what, Shape shape, Cells a, Cells b, BiConsumer<MatmulJob, ProductCheck> judge, int threads) {

    static Case of(Probe probe, Shape shape) {
        long seed = shape.toString().hashCode();
        Cells a = probe.a(shape, seed)::get, b = probe.b(shape, seed)::get;
        return new Case(probe.toString(), shape, a, b, probe::check, 0);
    }

    /** Held to the limit of the variant's accuracy class. */
    static Case of(String what, Shape shape, Cells a, Cells b) {
        return new Case(what, shape, a, b, (_, product) -> product.anyInput(), 0);
    }

    /** For inputs of small whole numbers, whose product and hence whose minima have one right answer. */
    Case exact() {
        return new Case(what, shape, a, b, (_, product) -> product.integerInput(), threads);
    }

    /** For a product with one term in each cell. */
    Case singleTerm() {
        return new Case(what, shape, a, b, (_, product) -> product.selectionInput(), threads);
    }

    Case onThreads(int count) {
        return new Case(what + ", threads=" + count, shape, a, b, judge, count);
    }

    String name() {
        return shape + " " + what;
    }
}
