package gradus.course;

/**
 * One GPU, as CUDA's host code sees it. Each method stands for {@code cudaSetDevice} and then one more call.
 *
 * <p>A GPU works through its calls in order. Only {@link #launch} returns before its work is done.
 */
public interface Device {
    /** Floats in one GPU's memory. No other GPU can reach them, and they are freed when {@code multiply} returns. */
    interface Buffer {}

    /** {@code cudaMalloc}. The floats are NaN at first. */
    Buffer allocate(int floats);

    /** {@code cudaMemcpy} from {@code from[offset]} on, to the start of the buffer. It waits for this GPU's kernels. */
    void upload(float[] from, int offset, int count, Buffer to);

    /**
     * {@code matmul<<<tiles, threads>>>(p)}: starts a kernel that writes a (m×k) times b (k×n) into c (m×n), and offers
     * each cell to this GPU's search. It returns at once. With m = 0 it does nothing.
     *
     * @param firstIndex the index that the first cell of c has in the whole C
     */
    void launch(Buffer a, Buffer b, Buffer c, int m, int n, int k, int firstIndex);

    /** {@code cudaMemcpy} from the start of the buffer, to {@code to[offset]} on. It waits for this GPU's kernels. */
    void download(Buffer from, float[] to, int offset, int count);

    /** The two smallest keys that this GPU's kernels have found, as {@code TwoSmallest} makes them. It waits for them. */
    long[] minima();
}
