package gradus.core.matmul;

/**
 * How far a variant's cells may be from the float64 product.
 *
 * @param normWise whether the largest cell of |A||B| stands in for each cell's own in the limit of {@link #PER_CELL}. A
 *     small cell beside large ones may then lose all its digits
 * @param factor by which that limit is wider still
 */
public record Accuracy(boolean normWise, double factor) {
    /** Each cell is within (k+16)·2⁻²⁴ times its own cell of |A||B|, plus k·2⁻¹⁴⁹ for underflow. */
    public static final Accuracy PER_CELL = new Accuracy(false, 1);

    /** Of a recursion with up to so many levels, each of which widens the limit by a factor. */
    public static Accuracy ofRecursion(int factorPerLevel, int levels) {
        return new Accuracy(true, Math.pow(factorPerLevel, levels));
    }

    @Override
    public String toString() {
        return normWise ? "norm-wise" : "per-cell";
    }
}
