package gradus.core;

/** Something that not every GPU has. Doing without it shows what it is worth, and tests the path that others take. */
public enum GpuFeature {
    /** One GPU's kernels reach another's memory. Without it, rows are staged through pinned host memory. */
    PEER_ACCESS,
    /** Hopper's engine for bulk asynchronous copies (TMA). Without it, threads carry every byte. */
    BULK_COPY,
    /** Instructions that narrow to BF16 and FP8. Without them, the code that Turing gets does so by arithmetic. */
    NATIVE_CASTS
}
