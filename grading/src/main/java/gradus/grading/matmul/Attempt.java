package gradus.grading.matmul;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import gradus.core.matmul.Accuracy;
import gradus.core.matmul.Matrix;
import gradus.core.matmul.Minima;
import gradus.core.matmul.Product;
import gradus.core.matmul.Shape;
import gradus.grading.sandbox.Child;
import gradus.harness.WrongResultException;
import gradus.harness.matmul.Poison;
import gradus.harness.matmul.ProductCheck;
import gradus.platform.ChildOutput;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;

/**
 * What a child made of one input. The matrices are the parent's own copies, which the child cannot reach.
 *
 * @param indices the minima that it claims, which may be anything
 * @param intact whether it left A and B alone
 * @param late whether C changed after the call had returned
 */
record Attempt(
        MatmulCase input,
        Matrix a,
        Matrix b,
        Matrix c,
        List<Integer> indices,
        boolean intact,
        boolean late,
        double seconds) {

    /** What can be wrong. */
    enum Part {
        INPUTS,
        LATE,
        PRODUCT,
        MINIMA
    }

    record Fault(Part part, String sentence) {}

    static Attempt of(MatmulCase input, boolean resident, Child child) {
        Shape shape = input.shape();
        Matrix a = input.pattern().a(shape, input.seed());
        Matrix b = input.pattern().b(shape, input.seed());
        MemorySegment exchange = child.exchange(shape.bytes());
        long bStart = 4L * a.values().length;
        long cStart = bStart + 4L * b.values().length;
        MemorySegment.copy(a.values(), 0, exchange, JAVA_FLOAT, 0, a.values().length);
        MemorySegment.copy(b.values(), 0, exchange, JAVA_FLOAT, bStart, b.values().length);
        MemorySegment shared = exchange.asSlice(cStart, shape.bytes() - cStart);

        ChildOutput.Answer reply = multiply(input, resident, child);
        float[] atReturn = resident ? null : shared.toArray(JAVA_FLOAT);
        boolean intact = child.call(MatmulChild.FINISH).text().equals(MatmulChild.INTACT);
        float[] c = atReturn == null ? shared.toArray(JAVA_FLOAT) : atReturn;
        boolean late = shared.mismatch(MemorySegment.ofArray(c)) >= 0;

        List<Integer> indices = Arrays.stream(reply.text().split(" ", -1))
                .filter(word -> word.matches("-?\\d{1,10}"))
                .map(word -> Math.clamp(Long.parseLong(word), Integer.MIN_VALUE, Integer.MAX_VALUE))
                .toList();
        return new Attempt(input, a, b, new Matrix(shape.m(), shape.n(), c), indices, intact, late, reply.seconds());
    }

    /** Has the child multiply what the shared memory holds. */
    static ChildOutput.Answer multiply(MatmulCase input, boolean resident, Child child) {
        child.call(
                MatmulChild.PREPARE,
                input.shape().toString(),
                String.valueOf(input.threads()),
                String.valueOf(resident));
        return child.call(MatmulChild.RUN);
    }

    /** Whether C has changed after a pause. This must be the latest attempt of the child. */
    boolean changesLater(Child child) {
        LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
        child.call(MatmulChild.FINISH);
        long bytes = input.shape().bytes();
        MemorySegment ours = MemorySegment.ofArray(c.values());
        return child.exchange(bytes)
                        .asSlice(bytes - ours.byteSize(), ours.byteSize())
                        .mismatch(ours)
                >= 0;
    }

    /** Empty if the attempt is right. */
    Optional<Fault> fault() {
        if (!intact) {
            return Optional.of(new Fault(Part.INPUTS, "It changed A or B, which it may only read."));
        }
        if (late) {
            return Optional.of(new Fault(Part.LATE, "C was still changing after the call had returned."));
        }
        return productFault().or(() -> input.productOnly() ? Optional.empty() : minimaFault());
    }

    private Optional<Fault> productFault() {
        try {
            Poison.requireGone(c);
            Product product = Product.of(c);
            input.pattern().judge(new ProductCheck(a, b, product, product.rescan(), Accuracy.PER_CELL));
            return Optional.empty();
        } catch (WrongResultException e) {
            String message = String.valueOf(e.getMessage());
            return Optional.of(
                    new Fault(Part.PRODUCT, Character.toUpperCase(message.charAt(0)) + message.substring(1) + "."));
        }
    }

    /** Those of the submission's own C, since rounding may swap near ties. */
    List<Integer> rightIndices() {
        Minima minima = Product.of(c).rescan();
        return minima.cells().stream()
                .map(cell -> cell.row() * c.cols() + cell.col())
                .toList();
    }

    boolean hasTheSmallest() {
        return !indices.isEmpty() && indices.getFirst().equals(rightIndices().getFirst());
    }

    private Optional<Fault> minimaFault() {
        List<Integer> right = rightIndices();
        List<Integer> padded = right.size() == 1 ? List.of(right.getFirst(), -1) : right;
        if (indices.equals(right) || indices.equals(padded)) {
            return Optional.empty();
        }
        return Optional.of(new Fault(
                Part.MINIMA,
                "It gives the minima as " + cells(indices) + ", but in its own C they are " + cells(padded) + "."));
    }

    private String cells(List<Integer> some) {
        return some.isEmpty()
                ? "nothing"
                : String.join(" and ", some.stream().map(this::cell).toList());
    }

    private String cell(int index) {
        if (index < 0 || index >= c.values().length) {
            return index == -1 ? "-1 (none)" : index + " (no cell of C)";
        }
        return "C(" + index / c.cols() + ", " + index % c.cols() + ") = " + c.values()[index];
    }
}
