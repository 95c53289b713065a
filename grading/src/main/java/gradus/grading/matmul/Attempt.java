package gradus.grading.matmul;

import static java.util.stream.Collectors.joining;

import gradus.core.matmul.Accuracy;
import gradus.core.matmul.Matrix;
import gradus.core.matmul.Product;
import gradus.core.matmul.Shape;
import gradus.grading.call.Call;
import gradus.grading.call.CallTrial;
import gradus.grading.sandbox.SubmissionFailure;
import gradus.grading.sandbox.SubmissionFailure.Cause;
import gradus.grading.sandbox.SubmissionFailure.Part;
import gradus.harness.WrongResultException;
import gradus.harness.matmul.Poison;
import gradus.harness.matmul.ProductCheck;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** What a child made of one input. */
final class Attempt implements CallTrial.Judged<Attempt> {
    /** What is wrong. */
    enum Fault {
        NONE,
        INPUTS,
        LATE,
        PRODUCT,
        MINIMA
    }

    final MatmulCase input;
    final Matrix a, b, c;

    /** The minima that it claims, which may be anything. */
    final List<Integer> indices;

    final Fault fault;
    private final Call.Reply reply;
    private @Nullable SubmissionFailure failure;

    Attempt(MatmulCase input, Call.Reply reply) {
        this.input = input;
        this.reply = reply;
        MatmulCall left = MatmulCall.of(reply.arguments());
        Shape shape = input.shape();
        a = new Matrix(shape.m(), shape.k(), left.a());
        b = new Matrix(shape.k(), shape.n(), left.b());
        c = new Matrix(shape.m(), shape.n(), left.c());
        indices = reply.result() instanceof int[] given
                ? Arrays.stream(given).boxed().toList()
                : List.of();
        fault = judge();
    }

    @Override
    public Call.Reply reply() {
        return reply;
    }

    @Override
    public Optional<SubmissionFailure> failure() {
        return Optional.ofNullable(failure);
    }

    @Override
    public boolean agreesWith(Attempt other) {
        return Arrays.equals(c.values(), other.c.values()) && indices.equals(other.indices);
    }

    @Override
    public List<String> evidence() {
        return CellPicture.of(this);
    }

    /** Those of the submission's own C, since rounding may swap near ties. */
    List<Integer> rightIndices() {
        return Product.of(c).rescan().cells().stream()
                .map(cell -> cell.row() * c.cols() + cell.col())
                .toList();
    }

    private Fault judge() {
        if (!reply.intact()) {
            return found(Fault.INPUTS, Part.MAIN, "It changed A or B, which it may only read.");
        }
        if (reply.late()) {
            return found(Fault.LATE, Part.MAIN, "C was still changing after the call had returned.");
        }
        try {
            Poison.requireGone(c);
            Product product = Product.of(c);
            input.pattern().judge(new ProductCheck(a, b, product, product.rescan(), Accuracy.PER_CELL));
        } catch (WrongResultException e) {
            return found(Fault.PRODUCT, Part.MAIN, StringUtils.capitalize(e.getMessage()) + ".");
        }
        List<Integer> right = input.productOnly() ? indices : rightIndices();
        List<Integer> padded = right.size() == 1 ? List.of(right.getFirst(), -1) : right;
        if (indices.equals(right) || indices.equals(padded)) {
            return Fault.NONE;
        }
        String words = "It gives the minima as " + cells(indices) + ", but in its own C they are " + cells(padded);
        return found(Fault.MINIMA, indices.indexOf(right.getFirst()) == 0 ? Part.DETAIL : Part.DERIVED, words + ".");
    }

    private Fault found(Fault kind, Part part, String sentence) {
        failure = new SubmissionFailure(Cause.WRONG, part, sentence, List.of());
        return kind;
    }

    private String cells(List<Integer> some) {
        return some.isEmpty() ? "nothing" : some.stream().map(this::cell).collect(joining(" and "));
    }

    private String cell(int index) {
        if (index < 0 || index >= c.values().length) {
            return index == -1 ? "-1 (none)" : index + " (no cell of C)";
        }
        return "C(" + index / c.cols() + ", " + index % c.cols() + ") = " + c.values()[index];
    }
}
