package gradus.grading.matmul;

import gradus.core.matmul.Matrix;
import gradus.core.matmul.Matrix.Cells;
import gradus.core.matmul.SeededMatrix;
import gradus.core.matmul.Shape;
import gradus.harness.matmul.Probe;
import gradus.harness.matmul.ProductCheck;

/** What an input looks like. Unlike the harness's fixed cases, each is defined for every shape, so it can shrink. */
enum InputPattern {
    INTEGERS("small integers"),
    MANTISSA("full mantissas times a permutation"),
    UNIFORM("uniform values"),
    TINY("tiny values"),
    NEIGHBOURS("both minima side by side"),
    ABOVE("one minimum above the other"),
    TAIL("both minima in the last cells"),
    ENDS("minima in the last and the first cell"),
    APART("a tie between the first row and the last"),
    CROSSED("a tie that tiles visit out of order"),
    TIES("every cell ties"),
    FALLING("each cell beats the last"),
    CONTENDED("all rows fall together"),
    NAN("a NaN in A"),
    ALL_NAN("every cell is NaN"),
    INFINITE("infinities"),
    ZEROS("signed zeros");

    private final String description;

    InputPattern(String description) {
        this.description = description;
    }

    Matrix a(Shape shape, long seed) {
        SeededMatrix uniform = SeededMatrix.a(shape, seed);
        Cells cells = switch (this) {
            case INTEGERS, MANTISSA, UNIFORM -> null;
            case TINY -> (i, p) -> 1e-4 * uniform.get(i, p);
            case NEIGHBOURS, ABOVE, TAIL, ENDS, APART, CROSSED -> {
                int[] at = places(shape, seed);
                yield (i, p) -> p == 0 || (p <= 2 && i == at[p - 1] / shape.n()) ? 1 : 0;
            }
            case TIES -> (_, _) -> 1;
            case FALLING, CONTENDED -> (i, p) -> p == 0 ? i : 1;
            case NAN -> (i, p) -> i == 0 && p == 0 ? Double.NaN : uniform.get(i, p);
            case ALL_NAN -> (_, _) -> Double.NaN;
            case INFINITE -> (i, p) -> p == 0 && i % 2 == 0 ? Double.POSITIVE_INFINITY : uniform.get(i, p);
            case ZEROS -> (_, _) -> 1e-30;
        };
        return cells == null
                ? probe().a(shape, seed).toMatrix()
                : Matrix.allocate("A", shape.m(), shape.k()).fill(cells);
    }

    Matrix b(Shape shape, long seed) {
        SeededMatrix uniform = SeededMatrix.b(shape, seed);
        Cells cells = switch (this) {
            case INTEGERS, MANTISSA, UNIFORM, NAN, ALL_NAN, INFINITE -> null;
            case TINY -> (p, j) -> 1e-4 * uniform.get(p, j);
            case NEIGHBOURS, ABOVE, TAIL, ENDS, APART, CROSSED -> {
                // C is 7, but for a 2 and then a 3 or another 2. Being positive, it loses to a zero of padding.
                int[] at = places(shape, seed);
                int second = this == APART || this == CROSSED ? -5 : -4;
                yield (p, j) -> p == 0 ? 7 : p <= 2 && j == at[p - 1] % shape.n() ? (p == 1 ? -5 : second) : 0;
            }
            case TIES -> (_, _) -> 1;
            case FALLING -> (p, j) -> p == 0 ? -shape.n() : p == 1 ? -j : 0;
            case CONTENDED -> (p, j) -> p == 0 ? 1 : p == 1 ? -(double) j * shape.m() : 0;
            // The product of a negative pair underflows to -0.0 in a fused multiply-add.
            case ZEROS -> (_, j) -> j < shape.n() / 2 ? 0 : -1e-30;
        };
        return cells == null
                ? probe().b(shape, seed).toMatrix()
                : Matrix.allocate("B", shape.k(), shape.n()).fill(cells);
    }

    /** Throws WrongResultException. */
    void judge(ProductCheck check) {
        switch (this) {
            case MANTISSA -> check.selectionInput();
            case UNIFORM -> check.uniformInput();
            case TINY, NAN, ALL_NAN, INFINITE, ZEROS, FALLING, CONTENDED -> check.anyInput();
            default -> check.integerInput();
        }
    }

    @Override
    public String toString() {
        return description;
    }

    private Probe probe() {
        return this == INTEGERS ? Probe.INTEGERS : this == MANTISSA ? Probe.MANTISSA : Probe.UNIFORM;
    }

    /** The indices of the two cells that are lowered. */
    private int[] places(Shape shape, long seed) {
        int cells = shape.m() * shape.n();
        int somewhere = Math.floorMod(seed, cells);
        return switch (this) {
            case NEIGHBOURS -> new int[] {somewhere, (somewhere + 1) % cells};
            case ABOVE -> new int[] {(somewhere + shape.n()) % cells, somewhere};
            case TAIL -> new int[] {cells - 1, Math.max(0, cells - 2)};
            case ENDS -> new int[] {cells - 1, 0};
            case APART -> new int[] {cells - shape.n(), shape.n() - 1};
            default -> new int[] {shape.n() % cells, shape.n() - 1};
        };
    }
}
