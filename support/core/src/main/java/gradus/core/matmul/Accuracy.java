package gradus.core.matmul;

/** How far a variant's cells may be from the float64 product. */
public sealed interface Accuracy {
    Accuracy PER_CELL = new PerCell();

    /** Each cell is within (k+16)·2⁻²⁴ times its own cell of |A||B|, plus k·2⁻¹⁴⁹ for underflow. */
    record PerCell() implements Accuracy {
        @Override
        public String toString() {
            return "per-cell";
        }
    }

    /**
     * As {@link PerCell}, but the largest cell of |A||B| stands in for each cell's own, times {@code factorPerLevel}
     * for each of up to {@code levels} levels of recursion. A small cell beside large ones may lose all its digits.
     */
    record NormWise(int factorPerLevel, int levels) implements Accuracy {
        public double factor() {
            return Math.pow(factorPerLevel, levels);
        }

        @Override
        public String toString() {
            return "norm-wise";
        }
    }
}
