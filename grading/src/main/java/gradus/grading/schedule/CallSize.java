package gradus.grading.schedule;

/**
 * How much a call has to do, from which the policies tell a long computation from a thread that spins.
 *
 * @param operations the multiplications that the problem needs
 * @param cells of its inputs and outputs together
 */
public record CallSize(long operations, long cells) {
    /** More steps than an honest thread takes between two multiplications, as to copy or search its data. */
    long quietSteps() {
        return 20_000 + 64 * cells;
    }

    /** More steps than an honest call takes in all. */
    long allSteps() {
        return quietSteps() + 16 * operations;
    }
}
