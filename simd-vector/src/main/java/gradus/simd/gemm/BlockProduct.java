package gradus.simd.gemm;

import gradus.core.matmul.Shape;

/** One product to compute: A times B goes to C. */
public record BlockProduct(Source a, Source b, Sink c) {

    public BlockProduct {
        if (a.cols() != b.rows()) {
            throw new IllegalArgumentException("A has " + a.cols() + " columns, but B has " + b.rows() + " rows");
        }
    }

    /** C = A·B on whole matrices, with the search. */
    public static BlockProduct of(Shape shape, float[] a, float[] b, float[] c) {
        int m = shape.m(), n = shape.n(), k = shape.k();
        return new BlockProduct(
                Block.of(a, m, k),
                Block.of(b, k, n),
                Output.overwrite(Block.of(c, m, n)).searched());
    }

    public int m() {
        return a.rows();
    }

    public int n() {
        return b.cols();
    }

    public int k() {
        return a.cols();
    }
}
