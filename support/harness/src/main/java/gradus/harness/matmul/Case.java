package gradus.harness.matmul;

import gradus.core.Settings;
import gradus.core.matmul.MatmulJob;
import gradus.core.matmul.Matrix;
import gradus.core.matmul.Matrix.Cells;
import gradus.core.matmul.Shape;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** One input of the conformance suite, and how its product is judged. */
record Case(
        String what,
        Shape shape,
        Supplier<Matrix> a,
        Supplier<Matrix> b,
        BiConsumer<MatmulJob, ProductCheck> judge,
        UnaryOperator<Settings> settings) {

    static Case of(Probe probe, Shape shape) {
        long seed = shape.toString().hashCode();
        return new Case(
                probe.toString(),
                shape,
                probe.a(shape, seed)::toMatrix,
                probe.b(shape, seed)::toMatrix,
                probe::check,
                UnaryOperator.identity());
    }

    /** Held to the limit of the variant's accuracy class. */
    static Case of(String what, Shape shape, Cells a, Cells b) {
        return new Case(
                what,
                shape,
                () -> Matrix.allocate("A", shape.m(), shape.k()).fill(a),
                () -> Matrix.allocate("B", shape.k(), shape.n()).fill(b),
                (_, product) -> product.anyInput(),
                UnaryOperator.identity());
    }

    /** For inputs of small whole numbers, whose product and hence whose minima have one right answer. */
    Case exact() {
        return new Case(what, shape, a, b, (_, product) -> product.integerInput(), settings);
    }

    /** For a product with one term in each cell. */
    Case singleTerm() {
        return new Case(what, shape, a, b, (_, product) -> product.selectionInput(), settings);
    }

    Case onThreads(int threads) {
        return new Case(what + ", threads=" + threads, shape, a, b, judge, given -> given.withThreads(threads));
    }

    String name() {
        return shape + " " + what;
    }
}
