package gradus.harness.matmul;

import static java.lang.Double.NEGATIVE_INFINITY;
import static java.lang.Double.NaN;
import static java.lang.Double.POSITIVE_INFINITY;
import static java.lang.Math.scalb;

import gradus.core.matmul.Matrix.Cells;
import gradus.core.matmul.SeededMatrix;
import gradus.core.matmul.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The inputs on which matrix kernels are known to go wrong. */
final class Cases {
    /** Spans several tiles and workers of every rung, and ends in a ragged edge on all three sides. */
    private static final Shape RAGGED = new Shape(133, 147, 71);

    private static final Cells X = SeededMatrix.a(Shape.square(256), 1)::get;
    private static final Cells Y = SeededMatrix.a(Shape.square(256), 2)::get;

    private Cases() {}

    static List<Case> all() {
        return Stream.of(shapes(), workers(), placedMinima(), order(), nonFinite(), scales(), rounding(), large())
                .flatMap(List::stream)
                .toList();
    }

    private static List<Case> shapes() {
        List<Case> cases = new ArrayList<>();
        String onesAndPrimes = "1 2 3 7 1x1x257 1x257x1 257x1x1 2x5x3 13x17x19 61x67x71";
        String aroundTiles = "15 16 17 31x33x32 33x31x32 63x65x64 65x63x64 127x129x128 129x127x33 128x128x64 256x256x32"
                + " 255x257x17 257x255x15 11x13x383 13x11x385 5x7x511 7x5x513 511x23x9 23x513x9";
        String thinAndFlat = "1x700x300 700x1x300 300x290x1 3x4201x19 4201x3x19 9x9x4099 70001x2x2 2x70001x2";
        for (String size :
                String.join(" ", onesAndPrimes, aroundTiles, thinAndFlat).split(" ", -1)) {
            cases.add(Case.of(Probe.INTEGERS, Shape.parse(size)));
        }
        for (String size : List.of("1", "5x3x2", "97x101x103", "1x130x1030", "130x1x1030", "40x50x1100")) {
            cases.add(Case.of(Probe.UNIFORM, Shape.parse(size)));
            cases.add(Case.of(Probe.MANTISSA, Shape.parse(size)));
        }
        cases.add(Case.of("minima in the ragged corner", new Shape(35, 79, 19), (i, p) -> i + p, (p, j) -> p - j)
                .exact());
        return cases;
    }

    private static List<Case> workers() {
        return List.of(
                Case.of(Probe.INTEGERS, new Shape(1, 1, 1)).onThreads(5),
                Case.of(Probe.INTEGERS, new Shape(2, 301, 403)).onThreads(7),
                Case.of(Probe.INTEGERS, new Shape(211, 223, 227)).onThreads(3),
                Case.of(Probe.UNIFORM, RAGGED).onThreads(1));
    }

    private static List<Case> placedMinima() {
        int lastRow = RAGGED.m() - 1;
        int lastCol = RAGGED.n() - 1;
        return List.of(
                placed("both minima in one lane of a row", 5, 67, 5, 3, -4),
                placed("both minima in one lane of a column", 6, 9, 7, 9, -4),
                placed("both minima in one vector", 40, 17, 40, 16, -4),
                placed("both minima in the tail", lastRow, lastCol, lastRow, lastCol - 1, -4),
                placed("minima in the first and last workers", 0, 0, lastRow, lastCol, -4),
                placed("minima in the last and first workers", lastRow, 0, 0, lastCol, -4),
                placed("a tie between workers", lastRow, 0, 0, lastCol, -5),
                placed("a tie that tiles visit out of order", 1, 0, 0, lastCol, -5));
    }

    /** C is 7, less 5 in one cell and plus {@code second} in another: positive, so a zero of padding would win. */
    private static Case placed(String what, int row1, int col1, int row2, int col2, int second) {
        Cells a = (i, p) -> p == 0 || (p == 1 && i == row1) || (p == 2 && i == row2) ? 1 : 0;
        Cells b = (p, j) -> p == 0 ? 7 : p == 1 && j == col1 ? -5 : p == 2 && j == col2 ? second : 0;
        return Case.of(what, new Shape(RAGGED.m(), RAGGED.n(), 3), a, b).exact();
    }

    private static List<Case> order() {
        Cells descending = (p, j) -> p == 0 ? -RAGGED.n() : p == 1 ? -j : 0;
        return List.of(
                row("NaN first and a tie", NaN, 3, 1, 1),
                row("only NaN", NaN, NaN),
                row("only infinities", POSITIVE_INFINITY, POSITIVE_INFINITY),
                row("one cell", 5),
                row("NaN after infinity", NaN, POSITIVE_INFINITY, NaN),
                row("NaN with its sign bit set", Double.longBitsToDouble(-1L), 2, 1),
                row("negative infinity", 0, -Float.MAX_VALUE, NEGATIVE_INFINITY),
                // The product of the negative pair underflows to -0.0 in a fused multiply-add.
                Case.of("signed zeros", new Shape(3, 37, 1), (_, _) -> 1e-30, (_, j) -> j < 9 ? 0 : -1e-30),
                Case.of("every cell ties", RAGGED, (_, _) -> 1, (_, _) -> 1).exact(),
                Case.of("every cell is zero", RAGGED, (_, _) -> 0, (_, _) -> -1).exact(),
                Case.of("each cell beats the last", RAGGED, (i, p) -> p == 0 ? i : 1, descending)
                        .exact());
    }

    private static Case row(String what, double... cells) {
        return Case.of(what, new Shape(1, cells.length, 1), (_, _) -> 1, (_, j) -> cells[j]);
    }

    private static List<Case> nonFinite() {
        int lastP = RAGGED.k() - 1;
        return List.of(
                Case.of("a NaN in A", RAGGED, with(X, 0, 3, NaN), Y),
                Case.of("a NaN in B", RAGGED, X, with(Y, lastP, 0, NaN)),
                Case.of("every cell is NaN", RAGGED, (_, _) -> NaN, Y),
                Case.of("infinities beside the padding", RAGGED, with(X, 132, lastP, POSITIVE_INFINITY), Y),
                Case.of("infinities that start a row", RAGGED, with(X, 9, 0, NEGATIVE_INFINITY), Y),
                Case.of(
                        "infinities of both signs",
                        RAGGED,
                        with(X, 70, 2, POSITIVE_INFINITY),
                        with(Y, 5, 146, NEGATIVE_INFINITY)),
                Case.of("zero times infinity", RAGGED, with(X, 4, 8, 0), with(Y, 8, 30, POSITIVE_INFINITY)));
    }

    private static List<Case> scales() {
        return List.of(
                Case.of("tiny answers", Shape.square(4), (_, _) -> 1e-4, (_, _) -> 1e-4),
                Case.of("zero rows and columns", RAGGED, (i, p) -> i % 3 * X.at(i, p), (p, j) -> j % 4 * Y.at(p, j)),
                scaled("graded rows and columns", (i, _) -> i % 100 - 50, (_, j) -> 50 - j % 100),
                scaled("a graded inner dimension", (_, p) -> p - 35, (p, _) -> 35 - p),
                scaled("scattered exponents", (i, p) -> 30 * Y.at(i, p), (p, j) -> 30 * X.at(p, j)),
                scaled("subnormal inputs", (_, _) -> -135, (_, _) -> 100),
                scaled("subnormal results", (_, _) -> -70, (_, _) -> -70),
                scaled("results near overflow", (_, _) -> 127, (_, _) -> -6),
                scaled("results that overflow", (i, _) -> i % 2 * 100, (_, _) -> 60),
                Case.of(
                        "a large entry that meets a zero",
                        RAGGED,
                        (i, p) -> p == 7 ? 1e9 : X.at(i, p),
                        (p, j) -> p == 7 ? 0 : Y.at(p, j)),
                Case.of(
                        "a small entry that alone meets a non-zero",
                        RAGGED,
                        (i, p) -> X.at(i, p) * (p == 7 ? 1e-8 : 1),
                        (p, j) -> p == 7 ? Y.at(p, j) : 0),
                Case.of("triangles", RAGGED, (i, p) -> p <= i ? X.at(i, p) : 0, (p, j) -> j <= p ? Y.at(p, j) : 0));
    }

    /** Uniform values times two to the given powers. */
    private static Case scaled(String what, Cells aExponent, Cells bExponent) {
        return Case.of(
                what,
                RAGGED,
                (i, p) -> scalb(X.at(i, p), (int) aExponent.at(i, p)),
                (p, j) -> scalb(Y.at(p, j), (int) bExponent.at(p, j)));
    }

    private static List<Case> rounding() {
        return List.of(
                // A plain float loop gives 409.61578 for 409.600006, and is right to.
                Case.of("a long sum that drifts", new Shape(1, 2, 4096), (_, _) -> 0.1, (_, _) -> 1),
                Case.of("a bit that half precision loses", new Shape(1, 2, 1), (_, _) -> 1 + 0x1p-12, (_, j) -> j + 1)
                        .singleTerm());
    }

    /** Large enough for cache blocks to repeat, Strassen to recurse and a GPU to work in panels. */
    private static List<Case> large() {
        Shape shape = new Shape(2101, 2083, 2063);
        return List.of(
                Case.of(Probe.INTEGERS, new Shape(523, 541, 547)),
                Case.of(Probe.INTEGERS, shape),
                Case.of(Probe.MANTISSA, shape),
                Case.of(Probe.UNIFORM, shape));
    }

    private static Cells with(Cells cells, int row, int col, double value) {
        return (i, j) -> i == row && j == col ? value : cells.at(i, j);
    }
}
