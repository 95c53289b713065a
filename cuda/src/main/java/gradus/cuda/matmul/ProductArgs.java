package gradus.cuda.matmul;

import gradus.core.matmul.Shape;
import gradus.gpu.Struct;

/**
 * A product in device memory, as kernels see it: {@code struct Product} of product.cuh. The matrices are row-major
 * with no padding, so a row is aligned only if its length allows.
 *
 * @param minima the address of the search's two keys
 * @param firstIndex the row-major index that this C's first cell has in the whole C, of which it may be a block
 * @param indexPitch the columns of the whole C
 */
public record ProductArgs(long a, long b, long c, long minima, int m, int n, int k, int firstIndex, int indexPitch)
        implements Struct.Source {
    /** The product that makes {@code count} rows of this C, from row {@code first} on. */
    public ProductArgs rows(int first, int count) {
        long aRow = a + (long) first * k * Float.BYTES, cRow = c + (long) first * n * Float.BYTES;
        return new ProductArgs(aRow, b, cRow, minima, count, n, k, firstIndex + first * indexPitch, indexPitch);
    }

    public Shape shape() {
        return new Shape(m, n, k);
    }

    @Override
    public Struct toStruct() {
        return new Struct(new long[] {a, b, c, minima}, m, n, k, firstIndex, indexPitch);
    }
}
