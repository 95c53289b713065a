package gradus.mpi.internal.ep;

/** Sums of weighted rows. Sum i has the terms from {@code first[i]} up to {@code first[i + 1]}, added in that order. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record Terms(int[] first, int[] rows, float[] weights) {}
