package gradus.grading.matmul;

import gradus.core.matmul.Accuracy;
import gradus.core.matmul.Matrix;
import gradus.core.matmul.Minima;
import gradus.core.matmul.Product;
import gradus.core.matmul.Shape;
import gradus.grading.call.Call;
import gradus.grading.call.Reruns;
import gradus.grading.sandbox.Child;
import gradus.harness.WrongResultException;
import gradus.harness.matmul.Poison;
import gradus.harness.matmul.ProductCheck;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * What a child made of one input.
 *
 * @param indices the minima that it claims, which may be anything
 */
record Attempt(MatmulCase input, Call call, Call.Reply reply, Matrix a, Matrix b, Matrix c, List<Integer> indices)
        implements Reruns.Judged<Attempt> {

    /** What can be wrong. */
    enum Part {
        INPUTS,
        LATE,
        PRODUCT,
        MINIMA
    }

    record Fault(Part part, String sentence) {}

    static Attempt of(MatmulCase input, boolean resident, Child child) {
        Call call = input.call(resident);
        Call.Reply reply = call.make(child);
        MatmulCall left = MatmulCall.of(reply.arguments());
        Shape shape = input.shape();
        return new Attempt(
                input,
                call,
                reply,
                new Matrix(shape.m(), shape.k(), left.a()),
                new Matrix(shape.k(), shape.n(), left.b()),
                new Matrix(shape.m(), shape.n(), left.c()),
                reply.result() instanceof int[] indices
                        ? Arrays.stream(indices).boxed().toList()
                        : List.of());
    }

    @Override
    public boolean isRight() {
        return fault().isEmpty();
    }

    @Override
    public boolean agreesWith(Attempt other) {
        return Arrays.equals(c.values(), other.c.values()) && indices.equals(other.indices);
    }

    /** Empty if the attempt is right. */
    Optional<Fault> fault() {
        if (!reply.intact()) {
            return Optional.of(new Fault(Part.INPUTS, "It changed A or B, which it may only read."));
        }
        if (reply.late()) {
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
