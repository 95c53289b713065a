package gradus.core.matmul;

import gradus.core.BadInputException;
import java.io.Serializable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The sizes of C = A·B: A is m×k, B is k×n and C is m×n. Each fits in one {@code float[]}. */
public record Shape(int m, int n, int k) implements Serializable {
    private static final Pattern TEXT = Pattern.compile("(\\d{1,18})(?:[xX×](\\d{1,18})[xX×](\\d{1,18}))?");

    public Shape {
        requireValid(m, n, k);
    }

    public static Shape square(int n) {
        return new Shape(n, n, n);
    }

    /** The shape of the product of these two, or a refusal if they cannot be multiplied. */
    public static Shape of(Operand a, Operand b) {
        if (a.cols() != b.rows()) {
            throw new BadInputException("A is " + a.rows() + "x" + a.cols() + " and B is " + b.rows() + "x" + b.cols()
                    + ", but A must have as many columns as B has rows.");
        }
        return new Shape(a.rows(), b.cols(), a.cols());
    }

    /** Reads {@code N} or {@code MxNxK}. */
    public static Shape parse(String text) {
        Matcher sizes = TEXT.matcher(text.strip());
        if (!sizes.matches()) {
            throw new BadInputException("'" + text + "' is not a size. Write N or MxNxK, such as 2048 or 64x4096x512.");
        }
        long m = Long.parseLong(sizes.group(1));
        long n = sizes.group(2) == null ? m : Long.parseLong(sizes.group(2));
        long k = sizes.group(3) == null ? m : Long.parseLong(sizes.group(3));
        requireValid(m, n, k);
        return new Shape((int) m, (int) n, (int) k);
    }

    /** The operations that every variant is credited with, however many it really does. */
    public double flops() {
        return 2.0 * m * n * k;
    }

    /** The bytes of A, B and C together. */
    public long bytes() {
        return Float.BYTES * ((long) m * k + (long) k * n + (long) m * n);
    }

    /** Refuses arrays that are not of this shape, and an output that would overwrite an input. */
    @SuppressWarnings("ReferenceEquality") // Identity is the question.
    public void requireFits(float[] a, float[] b, float[] c) {
        if (a.length != m * k || b.length != k * n || c.length != m * n) {
            throw new BadInputException("A " + this + " product needs arrays of " + m * k + ", " + k * n + " and "
                    + m * n + " floats, not " + a.length + ", " + b.length + " and " + c.length + ".");
        }
        if (c == a || c == b) {
            throw new BadInputException("C must be an array of its own, not A or B.");
        }
    }

    @Override
    public String toString() {
        return m + "x" + n + "x" + k;
    }

    private static void requireValid(long m, long n, long k) {
        Matrix.requireSize("C", m, n);
        Matrix.requireSize("A", m, k);
        Matrix.requireSize("B", k, n);
    }
}
