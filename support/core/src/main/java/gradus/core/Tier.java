package gradus.core;

/** The kind of hardware parallelism that a variant uses, in ladder order. */
public enum Tier {
    SEQUENTIAL,
    VECTOR,
    MULTICORE,
    GPU,
    MULTI_GPU,
    MPI,
    MPI_GPU;

    /** Whether the arithmetic runs on a GPU, so that cuBLAS is the peer and transfers are timed apart. */
    public boolean onGpu() {
        return this == GPU || this == MULTI_GPU || this == MPI_GPU;
    }

    /** Whether {@link Settings#threads()} sets how many cores do the arithmetic, on each rank if there are ranks. */
    public boolean usesThreads() {
        return this == MULTICORE || this == MPI;
    }
}
