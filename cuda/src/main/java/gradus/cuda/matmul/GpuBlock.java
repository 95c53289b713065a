package gradus.cuda.matmul;

import gradus.core.matmul.Shape;

/**
 * The part of a product that one GPU makes, and where it lies in the whole C.
 *
 * @param shape the block's own rows and columns, and all of k
 * @param wholeCols the columns of the whole C, by which the search numbers cells
 */
public record GpuBlock(Shape shape, int firstRow, int firstCol, int wholeCols) {

    public static GpuBlock whole(Shape shape) {
        return new GpuBlock(shape, 0, 0, shape.n());
    }

    int firstIndex() {
        return firstRow * wholeCols + firstCol;
    }
}
