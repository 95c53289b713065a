package gradus.grading.matmul;

import gradus.core.Words;
import gradus.grading.assignment.Trial;

/** The mistakes that a pattern of failure betrays. Their words hold no size, since a hidden case shows them too. */
enum Mistake {
    NOTHING_WRITTEN(
            "no cell of C gets its sum. C arrives full of NaN, so a loop that adds to a cell must clear it first."),
    EDGE("an unwritten edge. The last rows or columns get no sum. A size that does not divide by the tile, the vector"
            + " or the number of threads leaves a rest, which needs a turn too."),
    GAPS("some cells of C get no sum. Check that the shares of the tiles or threads meet, with no gap between them."),
    K_TAIL("a dropped k tail. The wrong cells hold the sum of only their first terms. When k does not divide by the"
            + " block or the vector, the terms that are left over must be added too."),
    K_OVERWRITTEN(
            "each block of k overwrites the one before. The wrong cells hold the sum of only their last terms. Clear"
                    + " C once, and then add every block to it."),
    B_TRANSPOSED("a transposed B. B is row-major like the others: B(p, j) is b[p * n + j]."),
    A_TRANSPOSED("a transposed A. A is row-major like the others: A(i, p) is a[i * k + p]."),
    PRECISION("reduced precision. Whole numbers come out right, but other values lose some of their 24 bits."),
    SKIPPED_NON_FINITE("a shortcut that loses NaN or an infinity, as skipping zeros does: zero times infinity is NaN."),
    LOST_SECOND(
            "a lost second minimum. The smallest cell is right, but not the next. A cell that is pushed out of first"
                    + " place must move to second, and merging two searches must offer both cells of each."),
    TIE("a wrong tie. The values are right, but of equal cells the one with the lower index i * n + j wins, in whatever"
            + " order they are visited. -0.0 equals 0.0."),
    SAME_TWICE("one cell is given twice. The two minima are different cells, so offer each cell only once."),
    SWAPPED("the two minima are swapped. The smallest comes first."),
    NAN_ORDER("NaN and infinity are out of order. NaN comes after +Infinity, and either can be a minimum. Every"
            + " comparison with NaN is false."),
    NEGATIVE_BITS(
            "negative floats are ordered by their raw bits, which grow as the value falls. Flip them in the key."),
    OUT_OF_BOUNDS("a tile or a vector runs past the edge, or an index has the wrong row length. Rows of A hold k cells,"
            + " and rows of B and C hold n.");

    private final String words;

    Mistake(String words) {
        this.words = words;
    }

    Trial.Diagnosis diagnosis() {
        return new Trial.Diagnosis(Words.of(this), words);
    }
}
