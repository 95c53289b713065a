package gradus.core.matmul;

/** A finished C, wherever it lives. Each method returns far less data than C holds, so C can be checked without being moved. */
public interface Product {

    /** A C that is in this JVM's memory. */
    static Product of(Matrix c) {
        return new LocalProduct(c);
    }

    /** The cells where these rows meet these columns, row-major. */
    float[] gather(int[] rows, int[] cols);

    /** C·x modulo 2⁶⁴, for a C of whole numbers. Any other cell counts as a large number, so that it shows. */
    long[] times(long[] x);

    /** The two smallest cells, by a plain scan that shares nothing with the variants' search. */
    Minima rescan();
}
