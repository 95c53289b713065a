package gradus.simd.gemm;

import gradus.core.matmul.TwoSmallest;

/** A rung's loops, with their buffers and threads. It serves any number of products, one at a time. */
public interface Gemm extends AutoCloseable {

    /** Sends A·B to {@code c}, and returns the two smallest of the cells that this finished. */
    TwoSmallest multiply(Source a, Source b, Sink c);

    /** The lanes and the tile, for a job's detail. */
    default String describe() {
        return MicroKernel.describe();
    }

    @Override
    void close();
}
