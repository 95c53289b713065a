package gradus.harness.matmul;

import gradus.core.matmul.MatmulJob;
import gradus.core.matmul.SeededMatrix;
import gradus.core.matmul.SeededMatrix.Fill;
import gradus.core.matmul.Shape;
import gradus.harness.WrongResultException;
import java.util.function.ToDoubleFunction;

/** Seeded inputs of any size, each with the strictest check that it allows. Each catches what the others miss. */
public enum Probe {
    /** Catches a skipped term or a single wrong cell. */
    INTEGERS("small integers", Fill.SMALL_INTEGERS, Fill.SMALL_INTEGERS, ProductCheck::integerInput),
    /** Catches reduced precision. */
    MANTISSA("full mantissas times a permutation", Fill.FULL_MANTISSA, Fill.SELECTION, ProductCheck::selectionInput),
    /** The timed data. Catches a kernel that is right only on the other two. */
    UNIFORM("uniform values", Fill.UNIFORM, Fill.UNIFORM, ProductCheck::uniformInput);

    private final String description;
    private final Fill aFill;
    private final Fill bFill;

    @SuppressWarnings("ImmutableEnumChecker") // A method reference.
    private final ToDoubleFunction<ProductCheck> check;

    Probe(String description, Fill aFill, Fill bFill, ToDoubleFunction<ProductCheck> check) {
        this.description = description;
        this.aFill = aFill;
        this.bFill = bFill;
        this.check = check;
    }

    public SeededMatrix a(Shape shape, long seed) {
        return new SeededMatrix(
                shape.m(), shape.k(), aFill, SeededMatrix.a(shape, seed).seed());
    }

    public SeededMatrix b(Shape shape, long seed) {
        return new SeededMatrix(
                shape.k(), shape.n(), bFill, SeededMatrix.b(shape, seed).seed());
    }

    /** Checks the product that {@code job} has just made of this probe's inputs, and returns its relative error. */
    public double check(MatmulJob job, ProductCheck product) {
        if (this != UNIFORM && job.fallback().isPresent()) {
            throw new WrongResultException("the probe tested a fallback, not the kernel: "
                    + job.fallback().get());
        }
        return check.applyAsDouble(product);
    }

    @Override
    public String toString() {
        return description;
    }
}
