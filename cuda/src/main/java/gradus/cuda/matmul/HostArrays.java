package gradus.cuda.matmul;

/** The caller's arrays. A block's rows of A and of C begin at {@code firstRow} of them; all of B is its own. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record HostArrays(float[] a, float[] b, float[] c, int firstRow) {}
